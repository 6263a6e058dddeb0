"""Scores a next-item run under each protocol, on head, tail and new targets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recproof.data.events import Timeline
from recproof.data.splitting.candidates import read_candidates, select_scored_rows
from recproof.data.splitting.popularity import is_tail, read_popularity
from recproof.data.splitting.storage import UNKNOWN, Partition, read_partition
from recproof.evaluation import estimates
from recproof.evaluation.influence import Measurement
from recproof.evaluation.protocols import TAIL_SETS
from recproof.evaluation.ranking_metrics import compute_ranking_metric
from recproof.evaluation.ranks import RANKS
from recproof.evaluation.settings import COVERAGE, TAIL_AUC, TAILS, Score
from recproof.tasks.next_item.spec import SPEC


def compute_scores(
    split: Path, partition: Partition, run_directory: Path, *extra_metrics: str
) -> Iterator[Measurement]:
    targets = read_partition(split, partition, "entry")["entry"].to_numpy()
    is_scored = select_scored_rows(split, partition)
    ranks = read_partition(run_directory, partition, *RANKS.names or ())
    top_items = [ranks[name].to_numpy() for name in ranks.schema.names if name.startswith("top:")]
    slices = dict(_iterate_slices(split))
    for name, items in slices.items():
        if count := int(items.sum()):
            yield (
                Score(name, COVERAGE, items[np.unique(top_items)].sum() / count, count, "full"),
                None,
            )
    metrics = [
        metric
        for metric in (*SPEC.metric_names, *extra_metrics)
        if metric not in (COVERAGE, TAIL_AUC)
    ]
    for protocol in SPEC.protocols:
        above, tied = (ranks[f"{protocol}:{count}"].to_numpy() for count in ("above", "tied"))
        for metric in metrics:
            values = compute_ranking_metric(above, tied, metric)
            for name, items in slices.items():
                if count := int((mask := items[targets] & is_scored).sum()):
                    value, influence = estimates.estimate_mean(values[mask]).expand_to_mask(mask)
                    yield Score(name, metric, value, count, protocol), influence
    uniform_negatives = read_candidates(split, partition)[:, -1]
    for name, tail in {**{name: name for name in TAIL_SETS}, "new": "tail"}.items():
        counts = slices[tail][uniform_negatives].sum(1)
        mask = slices[name][targets] & is_scored & (counts > 0)
        # A run of release 1 has no ranks within the tail.
        if mask.any() and f"{tail}:above" in ranks.schema.names:
            above, tied = (ranks[f"{tail}:{count}"].to_numpy()[mask] for count in ("above", "tied"))
            aucs = 1 - (above + tied / 2) / counts[mask]
            value, influence = estimates.estimate_mean(aucs).expand_to_mask(mask)
            yield Score(name, TAIL_AUC, value, int(mask.sum()), "uniform"), influence


def _iterate_slices(split: Path) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Yield each slice's item mask. A new item has withheld rows and no training row."""
    popularity = read_popularity(split)
    is_item = np.arange(len(popularity)) != UNKNOWN
    yield "all", is_item
    for suffix, fraction in TAILS.items():
        yield f"head{suffix}", ~is_tail(popularity, fraction)
        yield f"tail{suffix}", is_tail(popularity, fraction) & is_item
    is_new = np.zeros_like(is_item)
    is_new[Timeline.from_split(split, "uncut").get_column("entry")] = True
    yield "new", is_new & (popularity == 0)
