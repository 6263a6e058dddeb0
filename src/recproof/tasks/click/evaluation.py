"""Scores a click run on the rows that have a label."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.data.labels import read_labels
from recproof.data.schema import IMPRESSION
from recproof.data.splitting.storage import Partition, read_partition
from recproof.evaluation import estimates
from recproof.evaluation.influence import Measurement
from recproof.evaluation.losses import compute_auc, compute_row_log_losses
from recproof.evaluation.metrics import compute_grouped_auc
from recproof.evaluation.ranking_metrics import compute_ranking_metric
from recproof.evaluation.settings import DAYS, Score


def compute_scores(split: Path, partition: Partition, run_directory: Path) -> Iterator[Measurement]:
    rows = read_partition(split, partition, "owner", "time", IMPRESSION).to_pandas()
    rows["y_true"] = read_labels(split, partition)
    rows["predicted"] = read_partition(run_directory, partition, "prediction")[
        "prediction"
    ].to_numpy()
    has_label = rows["y_true"].notna().to_numpy()
    rows = rows[has_label]
    y_true, predicted = rows["y_true"].to_numpy(), rows["predicted"].to_numpy()
    metric_estimates = {
        "auc": estimates.estimate_auc(y_true, predicted),
        "user-auc": estimates.estimate_grouped_auc(y_true, predicted, rows["owner"].to_numpy()),
        "logloss": estimates.estimate_mean(compute_row_log_losses(y_true, predicted)),
        "f1": estimates.estimate_f1(y_true, predicted),
    }
    for metric, estimate in metric_estimates.items():
        if not math.isnan(estimate.value):
            yield (
                Score("all", metric, estimate.value, len(rows)),
                estimate.expand_to_mask(has_label)[1],
            )
    yield from (
        (score, None) for score in _compute_additional_scores(rows) if not math.isnan(score.value)
    )


def _compute_additional_scores(rows: pd.DataFrame) -> Iterator[Score]:
    y_true, predicted = rows["y_true"].to_numpy(), rows["predicted"].to_numpy()
    if IMPRESSION in rows and y_true.any():
        scores = compute_impression_scores(y_true, predicted, rows[IMPRESSION].factorize()[0])
        yield from (Score("all", metric, value, len(rows)) for metric, value in scores.items())
    if "time" in rows:
        days = rows["time"].to_numpy() // 86_400
        dates, counts = np.unique(days, return_counts=True)
        busiest = np.sort(dates[np.argsort(-counts, kind="stable")[: len(DAYS)]])
        for name, date in zip(DAYS, busiest, strict=False):
            mask = days == date
            yield Score(name, "auc", compute_auc(y_true[mask], predicted[mask]), int(mask.sum()))


def compute_impression_scores(
    y_true: NDArray[np.float64], predicted: NDArray[np.float64], impressions: IntArray
) -> dict[str, float]:
    """Means over the impressions that have a click. As in MIND, MRR is the mean over its clicks."""
    by_impression, is_click = pd.Series(-predicted).groupby(impressions), y_true == 1
    first, last = (by_impression.rank(end).to_numpy(int)[is_click] for end in ("min", "max"))
    group_indices = np.unique(impressions[is_click], return_inverse=True)[1]
    click_counts, positions = (
        np.bincount(group_indices),
        np.arange(np.bincount(group_indices).max()),
    )
    scores = {"impression-auc": compute_grouped_auc(y_true, predicted, impressions)}
    for metric in ("mrr", "ndcg@5", "ndcg@10"):
        ideal_gains = (
            click_counts
            if metric == "mrr"
            else compute_ranking_metric(positions, 0 * positions, metric).cumsum()[click_counts - 1]
        )
        gains = np.bincount(group_indices, compute_ranking_metric(first - 1, last - first, metric))
        scores[metric] = float(np.mean(gains / ideal_gains))
    return scores
