"""The cross-entropy of a softmax over items, whose logits are inner products."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from recproof.data.events import IntArray
from recproof.models.kernels.arrays import FloatArray, find_unique
from recproof.models.kernels.cross_entropy import CrossEntropy
from recproof.training.cuda_graphs import pad_array, pad_indices, round_up_size
from recproof.training.devices import allow_unordered_writes


@dataclass(frozen=True)
class CandidateSet:
    """The items that a batch's softmax runs over, and each target's index among them."""

    items: IntArray
    targets: IntArray
    # Added to a negative's logit, so that the sampled softmax estimates the full one.
    correction: FloatArray | None = None
    # For each target, the indices to mask out of the softmax, padded with -1.
    excluded: IntArray | None = None
    # Each target's weight in the mean, where some targets are padding.
    weights: FloatArray | None = None

    @classmethod
    def sample_candidates(
        cls,
        targets: IntArray,
        counts: IntArray,
        negative_count: int | None,
        rng: np.random.Generator,
    ) -> "CandidateSet":
        """The targets and `negative_count` uniform samples, or else every item of `counts`."""
        if negative_count is None or negative_count >= len(counts):
            return cls(np.arange(len(counts)), targets)
        sampled_items = np.concatenate([targets, rng.integers(len(counts), size=negative_count)])
        items, indices = find_unique(sampled_items, len(counts))
        expected_counts = len(targets) * counts[items] / counts.sum() + negative_count / len(counts)
        correction = -np.log(-np.expm1(-expected_counts))
        return cls(items, indices[: len(targets)], correction.astype(np.float32))

    def pad(self, round_size: Callable[[int], int] = round_up_size) -> "CandidateSet":
        """The same loss on padded arrays. A padding item has a logit of -inf."""
        weights = np.full(len(self.targets), 1 / len(self.targets), np.float32)
        padded = replace(
            self,
            targets=pad_indices(self.targets, round_size),
            weights=pad_array(weights, 0, round_size),
        )
        if self.correction is None:
            return padded
        correction = pad_array(self.correction, -np.inf, round_size)
        return replace(padded, items=pad_indices(self.items, round_size), correction=correction)

    def compute_loss(self, states: Tensor, vectors: Tensor) -> Tensor:
        """The mean cross-entropy. `vectors` has a row for each of `items`."""
        with allow_unordered_writes():
            mean: Tensor = CrossEntropy.apply(
                states, vectors, self.targets, self.correction, self.excluded, self.weights
            )
        return mean
