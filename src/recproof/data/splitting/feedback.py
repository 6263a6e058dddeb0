"""Converts a rating or click split's explicit feedback to weights for list models."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from recproof.data.labels import compute_labels
from recproof.data.schema import WEIGHT
from recproof.data.splitting.derived_settings import Feedback
from recproof.data.splitting.storage import HELD_OUT, count_ids, read_partition


def _compute_rating_thresholds(split: Path) -> NDArray[np.float64]:
    """Return each user's lowest positive rating: the lower of the user's and the global mean."""
    rows = read_partition(split, "train", "user", "rating").drop_null()
    users, ratings = rows["user"].to_numpy(), rows["rating"].to_numpy()
    counts = np.bincount(users, minlength=count_ids(split, "user"))
    means = np.bincount(users, ratings, len(counts)) / np.maximum(counts, 1)
    # The tolerance absorbs the rounding error of a mean.
    return np.asarray(np.where(counts > 0, means, np.inf).clip(max=float(ratings.mean())) - 1e-9)


def write_feedback_weights(split: Path, feedback: Feedback) -> None:
    """Set the weight of each row with negative feedback to 0, by training statistics alone."""
    for partition in ("train", *HELD_OUT):
        path = split / f"{partition}.parquet"
        rows = pq.ParquetFile(path).read()
        if feedback == "labels":
            weights = compute_labels(split, rows) != 0
        else:
            thresholds = _compute_rating_thresholds(split)[rows["user"].to_numpy()]
            weights = rows["rating"].to_numpy() >= thresholds
        if WEIGHT in rows.schema.names:
            weights = weights * rows[WEIGHT].fill_null(1).to_numpy()
            rows = rows.drop_columns(WEIGHT)
        pq.write_table(rows.append_column(WEIGHT, pa.array(weights.astype(np.float32))), path)
