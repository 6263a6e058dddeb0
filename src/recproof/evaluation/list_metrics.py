"""Each user's top-n metrics, as expectations over a uniformly random order of tied items."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from recproof.data.baskets import find_run_starts
from recproof.data.events import IntArray
from recproof.evaluation.list_ranks import TargetRanks
from recproof.evaluation.ranks import compute_expected_gains

FloatArray = NDArray[np.float64]


def _compute_hit_probabilities(targets: TargetRanks, cutoff: int) -> FloatArray:
    return np.asarray(np.clip((cutoff - targets.above) / (targets.tied + 1), 0, 1))


def _count_hits(targets: TargetRanks, cutoff: int) -> FloatArray:
    return targets.sum_by_user(_compute_hit_probabilities(targets, cutoff))


def _find_tie_starts(targets: TargetRanks) -> IntArray:
    """Return, for each target, the index of the first target of its user with an equal score."""
    is_first = (np.diff(targets.user, prepend=-1) != 0) | (np.diff(targets.above, prepend=-1) != 0)
    return find_run_starts(is_first)


def _compute_hit_rate(targets: TargetRanks, cutoff: int) -> FloatArray:
    # Hypergeometric: each target misses, given that the tied targets before it missed.
    tie_sizes = targets.tied + 1
    slot_counts = np.clip(cutoff - targets.above, 0, tie_sizes)
    remaining_counts = tie_sizes - (np.arange(len(tie_sizes)) - _find_tie_starts(targets))
    miss_probabilities = np.maximum(1 - slot_counts / np.maximum(remaining_counts, 1), 0)
    user_starts = np.flatnonzero(np.diff(targets.user, prepend=-1))
    return np.asarray(1 - np.multiply.reduceat(miss_probabilities, user_starts))


def _compute_average_precision(targets: TargetRanks, cutoff: int) -> FloatArray:
    """Divide the sum of the precisions at the hits by `min(cutoff, the number of targets)`."""
    above, tied, tie_starts = targets.above, targets.tied, _find_tie_starts(targets)
    hits_above = tie_starts - find_run_starts(np.diff(targets.user, prepend=-1) != 0)
    # The probability that another tied candidate is a target.
    density = (np.bincount(tie_starts)[tie_starts] - 1) / np.maximum(tied, 1)
    reciprocal_ranks = compute_expected_gains(above, tied, lambda ranks: (ranks <= cutoff) / ranks)
    # At rank r, the expected number of hits is `hits_above + 1 + (r - above - 1) * density`.
    precisions = (hits_above + 1 - (above + 1) * density) * reciprocal_ranks
    precisions += density * _compute_hit_probabilities(targets, cutoff)
    return targets.sum_by_user(precisions) / np.minimum(targets.target_counts, cutoff)


_METRICS: dict[str, Callable[[TargetRanks, int], FloatArray]] = {
    "recall": lambda targets, cutoff: _count_hits(targets, cutoff) / targets.target_counts,
    "precision": lambda targets, cutoff: _count_hits(targets, cutoff) / cutoff,
    "ndcg": TargetRanks.compute_ndcg,
    "map": _compute_average_precision,
    "hr": _compute_hit_rate,
}


def compute_list_metric(targets: TargetRanks, metric: str) -> FloatArray:
    """Return each user's value of a metric with a cutoff, such as `recall@50`."""
    name, _, cutoff = metric.partition("@")
    return _METRICS[name](targets, int(cutoff))
