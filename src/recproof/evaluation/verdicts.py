"""Paired effects with intervals that cover both test users and seeds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

ALPHA = 0.05


@dataclass(frozen=True)
class Sample:
    """A score under each seed, and each user's influence on its mean over the seeds."""

    values: NDArray[np.float64]
    influence: NDArray[np.float64]

    @classmethod
    def from_values(
        cls, values: Iterable[float], by_seed: Sequence[NDArray[np.float64]]
    ) -> "Sample":
        return cls(np.array(list(values)), _sum_padded(by_seed) / len(by_seed))

    def __sub__(self, other: "Sample") -> "Sample":
        return Sample(self.values - other.values, _sum_padded([self.influence, -other.influence]))


def _sum_padded(arrays: Sequence[NDArray[np.float64]]) -> NDArray[np.float64]:
    total = np.zeros(max(map(len, arrays)))
    for array in arrays:
        total[: len(array)] += array
    return total


class Effect(NamedTuple):
    value: float
    error: float
    freedom: float

    @classmethod
    def from_difference(cls, difference: Sample) -> "Effect":
        """Needs two seeds. The two variances overlap, so their sum is conservative."""
        seed_count, user_count = (
            len(difference.values),
            max(int(np.count_nonzero(difference.influence)), 2),
        )
        seed_variance = float(difference.values.var(ddof=1)) / seed_count
        user_variance = float(np.square(difference.influence).sum()) * user_count / (user_count - 1)
        seed_weight = seed_variance / (seed_variance + user_variance) if seed_variance else 0.0
        # Welch's rule squares the seeds' weight. With three seeds it then errs on up to 8% of ties.
        freedom = 1 / (
            seed_weight**0.5 / (seed_count - 1) + (1 - seed_weight) ** 2 / (user_count - 1)
        )
        return cls(
            float(difference.values.mean()), math.sqrt(seed_variance + user_variance), freedom
        )

    @property
    def interval(self) -> tuple[float, float]:
        half_width = float(stdtrit(self.freedom, 1 - ALPHA / 2)) * self.error
        return self.value - half_width, self.value + half_width

    def compute_p_value(self, margin: float = 0.0) -> float:
        """Two-sided, against an effect of `-margin`."""
        if not self.error:
            return float(self.value + margin == 0)
        return float(2 * stdtr(self.freedom, -abs(self.value + margin) / self.error))


def compute_q_values(p_values: Sequence[float]) -> list[float]:
    """Return Benjamini and Hochberg's adjusted p-values."""
    order = np.argsort(p_values)[::-1]
    scaled = np.asarray(p_values)[order] * len(order) / np.arange(len(order), 0, -1)
    q_values: list[float] = np.minimum.accumulate(scaled)[np.argsort(order)].tolist()
    return q_values
