"""Metrics with each row's influence: its first-order contribution to the sampling error."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recproof.evaluation import losses, metrics

FloatArray = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Estimate(NamedTuple):
    value: float
    influence: FloatArray

    def expand_to_mask(self, mask: Mask) -> "Estimate":
        """Return an estimate over all rows, with zero influence where `mask` is false."""
        influence = np.zeros(len(mask))
        influence[mask] = self.influence
        return Estimate(self.value, influence)


def estimate_mean(values: FloatArray) -> Estimate:
    return Estimate(float(values.mean()), (values - values.mean()) / len(values))


def estimate_root(square: Estimate) -> Estimate:
    value = math.sqrt(square.value)
    return Estimate(value, square.influence / (2 * value or 1))


def estimate_auc(y_true: FloatArray, predicted: FloatArray) -> Estimate:
    """Use DeLong's placement values: the fraction of opposite-label rows that a row outranks."""
    value, scores = losses.compute_auc(y_true, predicted), pd.Series(predicted)
    others_below = (scores.rank() - scores.groupby(y_true).rank()).to_numpy()
    positives, negatives = max(y_true.sum(), 1), max((1 - y_true).sum(), 1)
    positive_influence = (others_below / negatives - value) / positives
    negative_influence = (1 - others_below / positives - value) / negatives
    return Estimate(value, np.where(y_true == 1, positive_influence, negative_influence))


def estimate_grouped_auc(
    y_true: FloatArray, predicted: FloatArray, groups: NDArray[np.integer]
) -> Estimate:
    values = losses.compute_auc_by_group(y_true, predicted, groups)
    is_defined = ~np.isnan(values)
    if not is_defined.any():
        return Estimate(math.nan, np.zeros(len(y_true)))
    value, by_group = estimate_mean(values[is_defined]).expand_to_mask(is_defined)
    return Estimate(value, by_group[groups] / np.bincount(groups)[groups])


def estimate_f1(y_true: FloatArray, predicted: FloatArray) -> Estimate:
    value, is_positive = metrics.compute_f1(y_true, predicted), predicted >= metrics.CLICK_THRESHOLD
    denominator_terms = y_true + is_positive
    return Estimate(
        value,
        (2 * y_true * is_positive - value * denominator_terms) / max(denominator_terms.sum(), 1),
    )
