"""Classification metrics that are only reported. Training must not import this module."""

import math

import numpy as np
from numpy.typing import NDArray

from recproof.evaluation.losses import compute_auc_by_group

# F1 counts a probability of at least this value as a predicted click.
CLICK_THRESHOLD = 0.5


def compute_grouped_auc(
    y_true: NDArray[np.floating], predicted: NDArray[np.floating], groups: NDArray[np.integer]
) -> float:
    """Return the mean AUC of the groups that have both labels, or NaN."""
    values = compute_auc_by_group(y_true, predicted, groups)
    return math.nan if np.isnan(values).all() else float(np.nanmean(values))


def compute_f1(y_true: NDArray[np.floating], predicted: NDArray[np.floating]) -> float:
    is_positive = predicted >= CLICK_THRESHOLD
    return float(2 * y_true[is_positive].sum() / max(y_true.sum() + is_positive.sum(), 1))
