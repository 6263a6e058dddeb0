"""Scores a rating run, on all rows and on those of cold users and items."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.splitting.storage import Partition, count_ids, read_partition
from recproof.evaluation import estimates
from recproof.evaluation.influence import Measurement
from recproof.evaluation.settings import COLD_LIMIT, HISTORY_SIZES, Score


def compute_scores(split: Path, partition: Partition, run_directory: Path) -> Iterator[Measurement]:
    rows = read_partition(split, partition, "user", "item", "rating")
    y_true, predicted = (
        rows["rating"].to_numpy(),
        read_partition(run_directory, partition, "prediction")["prediction"].to_numpy(),
    )
    for name, mask in _iterate_slices(split, rows):
        if mask.any():
            error = estimates.estimate_mean(
                np.square(y_true[mask] - predicted[mask])
            ).expand_to_mask(mask)
            for metric, (value, influence) in (
                ("mse", error),
                ("rmse", estimates.estimate_root(error)),
            ):
                yield Score(name, metric, value, int(mask.sum())), influence


def _iterate_slices(split: Path, rows: pa.Table) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    yield "all", np.ones(len(rows), bool)
    training = read_partition(split, "train", "user", "item")
    for side in ("user", "item"):
        counts = np.bincount(training[side].to_numpy(), minlength=count_ids(split, side))
        history_sizes = counts[rows[side].to_numpy()]
        for size in HISTORY_SIZES:
            yield f"{side}s-{size}", history_sizes == size
        yield f"cold-{side}s", (history_sizes >= 1) & (history_sizes <= COLD_LIMIT)
        yield f"warm-{side}s", history_sizes > COLD_LIMIT
