"""TransE, TransH, TransR and TransD: f = ‖h' + r − t'‖², trained to be lower for true triples.

An SGD step updates only the rows of one triple and of its corrupted copy.
"""

from typing import Any, NamedTuple, get_args

import numba
import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray, compute_offsets
from recproof.pretraining.knowledge_settings import GraphModel

# Always float32.
FloatArray = NDArray[Any]
TRANSE, TRANSH, TRANSR, TRANSD = range(4)
# Every triple of a relation updates its translation and projection, so their rate is scaled down.
PROJECTION_RATE = 0.1
# Uniform negatives soon become too easy, so this fraction is sampled from the same relation.
HARD_NEGATIVE_FRACTION = 0.15


class Translation(NamedTuple):
    variant: int
    entities: FloatArray
    relations: FloatArray
    # TransD's second vector of each entity.
    entity_axes: FloatArray
    # For each relation: TransH's normal or TransD's second vector in row 0, or TransR's matrix.
    projections: FloatArray

    @classmethod
    def from_random(
        cls,
        model: GraphModel,
        entity_count: int,
        relation_count: int,
        size: int,
        rng: np.random.Generator,
    ) -> "Translation":
        def sample_unit_vectors(row_count: int) -> FloatArray:
            vectors = rng.standard_normal((row_count, size), np.float32)
            norms: FloatArray = np.linalg.norm(vectors, axis=1, keepdims=True)
            return vectors / norms

        variant = get_args(GraphModel).index(model)
        matrices = np.tile(
            np.eye(size, dtype=np.float32), (relation_count * (variant == TRANSR), 1, 1)
        )
        axes = sample_unit_vectors(entity_count * (variant == TRANSD)) / 10
        projections = (
            matrices if variant == TRANSR else sample_unit_vectors(relation_count)[:, None].copy()
        )
        return cls(
            variant,
            sample_unit_vectors(entity_count) / 10,
            sample_unit_vectors(relation_count) / 10,
            axes,
            projections,
        )

    def project_entities(self, relation: int) -> FloatArray:
        """Return all entity vectors, projected into the space of `relation`."""
        e, projection = self.entities, self.projections[relation]
        if self.variant == TRANSH:
            normal_components: FloatArray = e @ projection.T
            return np.asarray(e - normal_components * projection)
        if self.variant == TRANSD:
            coefficients: FloatArray = np.einsum("ij,ij->i", e, self.entity_axes)[:, None]
            return np.asarray(e + coefficients * projection)
        return e @ projection if self.variant == TRANSR else e


def train_epoch(
    model: Translation,
    triples: IntArray,
    learning_rate: float,
    margin: float,
    rng: np.random.Generator,
) -> float:
    """Return the mean of max(0, f(true) + margin − f(corrupted)), corrupting a random end.

    `triples` must be sorted by relation.
    """
    true = triples[rng.permutation(len(triples))]
    corrupted, ends = true.copy(), 2 * rng.integers(2, size=len(true))
    negatives = rng.integers(len(model.entities), size=len(true))
    hard_rows = np.flatnonzero(rng.random(len(true)) < HARD_NEGATIVE_FRACTION)
    bounds, relations = compute_offsets(np.bincount(triples[:, 1])), true[hard_rows, 1]
    negatives[hard_rows] = triples[
        rng.integers(bounds[relations], bounds[relations + 1]), ends[hard_rows]
    ]
    corrupted[np.arange(len(true)), ends] = negatives
    return run_sgd_steps(
        model, true, corrupted, np.float32(learning_rate), np.float32(margin)
    ) / len(true)


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def run_sgd_steps(
    model: Translation,
    true: IntArray,
    corrupted: IntArray,
    learning_rate: np.float32,
    margin: np.float32,
) -> float:
    variant, E, R, A, P = model
    residuals, total_loss = np.empty((3, E.shape[1]), np.float32), 0.0
    for n in range(len(true)):
        h, r, t = true[n, 0], true[n, 1], true[n, 2]
        corrupted_h, corrupted_t = corrupted[n, 0], corrupted[n, 2]
        loss = margin + _compute_score(variant, E, R, A, P, h, r, t, residuals, 0)
        loss -= _compute_score(variant, E, R, A, P, corrupted_h, r, corrupted_t, residuals, 1)
        if loss > 0:
            total_loss += float(loss)
            _update_embeddings(variant, E, R, A, P, h, r, t, residuals, 0, learning_rate)
            _update_embeddings(
                variant, E, R, A, P, corrupted_h, r, corrupted_t, residuals, 1, -learning_rate
            )
    return total_loss


@numba.njit(fastmath=True, error_model="numpy", inline="always")
def _compute_coefficient(
    variant: int, E: FloatArray, A: FloatArray, P: FloatArray, h: int, r: int, t: int
) -> np.float32:
    """Return c such that h' − t' = h − t + c · projection. It is 0 except in TransH and TransD."""
    coefficient = np.float32(0)
    if variant == TRANSH:
        for k in range(E.shape[1]):
            coefficient -= P[r, 0, k] * (E[h, k] - E[t, k])
    elif variant == TRANSD:
        for k in range(E.shape[1]):
            coefficient += A[h, k] * E[h, k] - A[t, k] * E[t, k]
    return coefficient


@numba.njit(fastmath=True, error_model="numpy", inline="always")
def _compute_score(
    variant: int,
    E: FloatArray,
    R: FloatArray,
    A: FloatArray,
    P: FloatArray,
    h: int,
    r: int,
    t: int,
    residuals: FloatArray,
    row: int,
) -> np.float32:
    """Return f, and write h' + r − t' to `residuals[row]`."""
    size, coefficient, score = (
        E.shape[1],
        _compute_coefficient(variant, E, A, P, h, r, t),
        np.float32(0),
    )
    if variant == TRANSR:
        for k in range(size):
            residuals[row, k] = R[r, k]
        for j in range(size):
            coefficient = E[h, j] - E[t, j]
            for k in range(size):
                residuals[row, k] += coefficient * P[r, j, k]
    else:
        for k in range(size):
            residuals[row, k] = E[h, k] - E[t, k] + R[r, k] + coefficient * P[r, 0, k]
    for k in range(size):
        score += residuals[row, k] * residuals[row, k]
    return score


@numba.njit(fastmath=True, error_model="numpy", inline="always")
def _update_embeddings(
    variant: int,
    E: FloatArray,
    R: FloatArray,
    A: FloatArray,
    P: FloatArray,
    h: int,
    r: int,
    t: int,
    residuals: FloatArray,
    row: int,
    learning_rate: np.float32,
) -> None:
    """Take a gradient step on f/2. Norms are clipped to 1, and TransH's normal is normalised."""
    size, relation_rate = E.shape[1], learning_rate * np.float32(PROJECTION_RATE)
    if variant == TRANSR:
        for j in range(size):
            projected_residual, step = (
                np.float32(0),
                relation_rate * (E[h, j] - E[t, j]) / np.float32(size) ** np.float32(0.5),
            )
            for k in range(size):
                projected_residual += P[r, j, k] * residuals[row, k]
                P[r, j, k] -= step * residuals[row, k]
            E[h, j] -= learning_rate * projected_residual
            E[t, j] += learning_rate * projected_residual
    else:
        coefficient, projected_residual = (
            _compute_coefficient(variant, E, A, P, h, r, t),
            np.float32(0),
        )
        for k in range(size * (variant != TRANSE)):
            projected_residual += P[r, 0, k] * residuals[row, k]
        for k in range(size):
            residuals[2, k] = residuals[row, k]
        if variant == TRANSH:
            for k in range(size):
                residuals[2, k] -= projected_residual * P[r, 0, k]
                P[r, 0, k] -= relation_rate * (
                    coefficient * residuals[row, k] - projected_residual * (E[h, k] - E[t, k])
                )
            _clip_norm(P[:, 0], r, True)
        elif variant == TRANSD:
            _update_entity_axis(E, A, h, learning_rate * projected_residual)
            _update_entity_axis(E, A, t, -learning_rate * projected_residual)
            for k in range(size):
                P[r, 0, k] -= relation_rate * coefficient * residuals[row, k]
            _clip_norm(P[:, 0], r, False)
        for k in range(size):
            E[h, k] -= learning_rate * residuals[2, k]
        for k in range(size):
            E[t, k] += learning_rate * residuals[2, k]
    for k in range(size):
        R[r, k] -= relation_rate * residuals[row, k]
    _clip_norm(E, h, False)
    _clip_norm(E, t, False)


@numba.njit(fastmath=True, error_model="numpy", inline="always")
def _update_entity_axis(E: FloatArray, A: FloatArray, entity: int, step: np.float32) -> None:
    for k in range(E.shape[1]):
        e, a = E[entity, k], A[entity, k]
        E[entity, k], A[entity, k] = e - step * a, a - step * e
    _clip_norm(A, entity, False)


@numba.njit(fastmath=True, error_model="numpy", inline="always")
def _clip_norm(table: FloatArray, row: int, force_unit_norm: bool) -> None:
    squared_norm = np.float32(0)
    for k in range(table.shape[1]):
        squared_norm += table[row, k] * table[row, k]
    if squared_norm > 1 or force_unit_norm:
        scale = np.float32(1) / np.sqrt(squared_norm)
        for k in range(table.shape[1]):
            table[row, k] *= scale
