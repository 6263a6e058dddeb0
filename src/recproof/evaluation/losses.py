"""The losses that training computes. An edit here changes training keys, unlike one to a metric."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Bounds the loss of a confident wrong prediction.
MIN_PROBABILITY = 1e-15


def compute_mse(y_true: NDArray[np.floating], predicted: NDArray[np.floating]) -> float:
    return float(np.mean(np.square(y_true.astype(np.float64) - predicted)))


def compute_auc(y_true: NDArray[np.floating], predicted: NDArray[np.floating]) -> float:
    """Return the pooled AUC, or NaN if a label is absent."""
    values = compute_auc_by_group(y_true, predicted, np.zeros(len(y_true), np.int64))
    return float(values[0]) if len(values) else math.nan


def compute_auc_by_group(
    y_true: NDArray[np.floating], predicted: NDArray[np.floating], groups: NDArray[np.integer]
) -> NDArray[np.float64]:
    """Return each group's AUC, or NaN where a group lacks a label. A tie counts half."""
    ranks = pd.Series(predicted).groupby(groups).rank().to_numpy()
    positives, negatives = np.bincount(groups, y_true), np.bincount(groups, 1 - y_true)
    wins = np.bincount(groups, ranks * y_true) - positives * (positives + 1) / 2
    pairs = positives * negatives
    return np.where(pairs > 0, wins / np.maximum(pairs, 1), np.nan)


def compute_row_log_losses(
    y_true: NDArray[np.floating], predicted: NDArray[np.floating]
) -> NDArray[np.float64]:
    likelihoods = np.where(y_true == 1, predicted, 1 - predicted).astype(np.float64)
    return np.asarray(-np.log(likelihoods.clip(min=MIN_PROBABILITY)))


def compute_log_loss(y_true: NDArray[np.floating], predicted: NDArray[np.floating]) -> float:
    return float(compute_row_log_losses(y_true, predicted).mean())
