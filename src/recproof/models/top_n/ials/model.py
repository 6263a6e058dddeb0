"""Each half-step solves (YᵀY + λI + Σ α v y yᵀ) x = Σ (1 + α v) y for every row.

Whitening Y turns YᵀY + λI into I, so a step of conjugate gradients has no dense product.
"""

import numpy as np
from scipy.sparse import csr_array

from recproof.data.events import IntArray
from recproof.models.base import FieldVectors
from recproof.models.kernels.implicit_factors import solve_whitened_rows
from recproof.models.kernels.sparse_products import FloatArray, to_csr_arrays
from recproof.models.top_n.ials import Settings
from recproof.models.top_n.vector_model import VectorModel
from recproof.training.loop import DivergenceError

# Relative residuals of conjugate gradients.
TRAINING_TOLERANCE, SCORING_TOLERANCE = 0.02, 1e-5


def whiten_vectors(Y: FloatArray, penalty: float) -> tuple[FloatArray, FloatArray]:
    """Return Y Wᵀ and W, where Wᵀ W = (YᵀY + `penalty` I)⁻¹."""
    try:
        factor = np.linalg.cholesky(Y.T @ Y + penalty * np.eye(Y.shape[1]))
    except np.linalg.LinAlgError:
        raise DivergenceError(
            f"the Gram matrix is singular in float32 with ials.penalty = {penalty}. Raise it."
        ) from None
    W = np.linalg.inv(factor).astype(np.float32)
    return Y @ W.T, W


class Model(VectorModel[Settings]):
    learned = ("item_vectors",)
    carried = ()

    def initialize_weights(self) -> None:
        self.item_vectors = self.sample_vectors(self.item_degrees, self.settings.factors)
        # At this scale the first half-step is not dominated by the penalty.
        self.item_vectors *= 10
        self.item_users = self.matrix.T.tocsr()
        self.prepare_scoring()

    def prepare_scoring(self) -> None:
        self.whitened_items, self.whitening = whiten_vectors(
            self.item_vectors, self.settings.penalty
        )

    def _solve_rows(
        self, rows: csr_array, whitened: FloatArray, tolerance: float = TRAINING_TOLERANCE
    ) -> tuple[FloatArray, float]:
        return solve_whitened_rows(to_csr_arrays(rows), whitened, self.settings.alpha, tolerance)

    def train_epoch(self) -> float:
        return [self._run_alternation() for _ in range(self.settings.passes)][-1]

    def _run_alternation(self) -> float:
        penalty = self.settings.penalty
        user_vectors = self._solve_rows(self.matrix, self.whitened_items)[0] @ self.whitening
        whitened_users, whitening = whiten_vectors(user_vectors, penalty)
        solutions, loss = self._solve_rows(self.item_users, whitened_users)
        self.item_vectors = solutions @ whitening
        self.prepare_scoring()
        return float((loss + penalty * np.vdot(user_vectors, user_vectors)) / self.matrix.nnz)

    def score_rows(self, rows: csr_array, users: IntArray, scores: FloatArray) -> None:
        solutions, _ = self._solve_rows(rows, self.whitened_items, SCORING_TOLERANCE)
        np.matmul(solutions, self.whitened_items.T, out=scores)

    def compute_vectors(self) -> FieldVectors:
        solutions, _ = self._solve_rows(self.matrix, self.whitened_items, SCORING_TOLERANCE)
        return {"user": solutions @ self.whitening, "item": self.item_vectors}
