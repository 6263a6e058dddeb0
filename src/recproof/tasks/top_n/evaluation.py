"""Scores a top-n run. Each metric is a mean over the users who have a held-out item."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recproof.data.splitting.storage import UNKNOWN, Partition, read_catalogue, read_partition
from recproof.data.weights import WEIGHT_COLUMNS, compute_event_weights
from recproof.evaluation.estimates import estimate_mean
from recproof.evaluation.influence import Measurement
from recproof.evaluation.list_metrics import compute_list_metric
from recproof.evaluation.list_ranks import LIST_RANKS, TargetRanks
from recproof.evaluation.settings import COVERAGE, Score
from recproof.tasks.top_n.spec import SPEC


def compute_scores(
    split: Path, partition: Partition, run_directory: Path, *extra_metrics: str
) -> Iterator[Measurement]:
    rows = read_partition(split, partition, "owner", "entry", *WEIGHT_COLUMNS)
    target_rows = np.flatnonzero(compute_event_weights(split, rows) > 0)
    users, items = (
        rows[name].to_numpy().astype(np.int64)[target_rows] for name in ("owner", "entry")
    )
    ranks = read_partition(run_directory, partition, *LIST_RANKS.names or ()).take(target_rows)
    targets = TargetRanks.from_rows(users, items, ranks)
    # A user's influence is stored in that user's first target row.
    first_indices = np.unique(users, return_index=True)[1]
    for metric in (*SPEC.metric_names, *extra_metrics):
        if metric != COVERAGE:
            value, user_influence = estimate_mean(compute_list_metric(targets, metric))
            influence = np.zeros(len(rows))
            influence[target_rows[first_indices]] = user_influence
            yield Score("all", metric, value, len(first_indices), "full"), influence
    top_names = [name for name in ranks.schema.names if name.startswith("top:")]
    listed_items = np.unique([ranks[name].to_numpy()[first_indices] for name in top_names])
    item_count = len(read_catalogue(split)) - 1
    coverage = float(np.count_nonzero(listed_items != UNKNOWN) / item_count)
    yield Score("all", COVERAGE, coverage, item_count, "full"), None
