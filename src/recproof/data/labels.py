"""The click task's labels."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.label_rule import parse_label_rule
from recproof.data.splitting.storage import Partition, count_ids, read_partition, read_schema

# Absorbs the rounding error of a mean, so that a rating equal to the mean is not a click.
_TOLERANCE = 1e-9
COLUMNS = ("user", "rating", "label")


def read_labels(split: Path, partition: Partition) -> NDArray[np.float64]:
    return compute_labels(split, read_partition(split, partition, *COLUMNS))


def compute_labels(split: Path, rows: pa.Table) -> NDArray[np.float64]:
    """Return the `label` column, or labels derived from ratings. NaN means unlabelled."""
    rule = parse_label_rule(read_schema(split))
    if "label" in rows.schema.names and rule.rating_threshold is None:
        return np.array(rows["label"].to_numpy(), np.float64)
    return compute_rating_labels(split, rows["user"].to_numpy(), rows["rating"].to_numpy())


def compute_rating_labels(
    split: Path, users: NDArray[np.integer], ratings: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Return 1 for a click, 0 for none, and NaN for a NaN rating, by the split's `LabelRule`."""
    return create_rating_labeler(split)(users, ratings)


def create_rating_labeler(
    split: Path,
) -> Callable[[NDArray[np.integer], NDArray[np.floating]], NDArray[np.float64]]:
    """Return `compute_rating_labels` for `split`, as a function that reads no file."""
    rule = parse_label_rule(read_schema(split))
    if (threshold := rule.rating_threshold) is not None:
        return lambda _, ratings: np.where(np.isnan(ratings), np.nan, ratings >= threshold)
    means = _compute_reference_means(split, rule.global_mean_fallback)
    return lambda users, ratings: np.where(
        np.isnan(ratings), np.nan, ratings - means[users] > _TOLERANCE
    )


def _compute_reference_means(split: Path, global_mean_fallback: bool) -> NDArray[np.float64]:
    """Return each user's training mean, or the global mean for a user without ratings."""
    # In a click log without ratings, the label is the rating.
    column = "rating" if "rating" in read_schema(split).names else "label"
    training = read_partition(split, "train", "user", column).drop_null()
    users, ratings = training["user"].to_numpy(), training[column].to_numpy().astype(np.float64)
    counts = np.bincount(users, minlength=count_ids(split, "user"))
    means = np.bincount(users, ratings, len(counts)) / np.maximum(counts, 1)
    if global_mean_fallback:
        counts = np.bincount(users, abs(ratings - means[users]) > _TOLERANCE, len(counts))
    return np.where(counts > 0, means, ratings.sum() / max(len(ratings), 1))
