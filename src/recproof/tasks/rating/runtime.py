"""The rating task's data types, and how its models are trained and queried."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.data.splitting.storage import Partition, get_field_sizes, read_fields, read_partition
from recproof.evaluation.losses import compute_mse
from recproof.tasks import histories
from recproof.tasks.base import ImportedPredictions, LossFunction, PointwiseTask


@dataclass(frozen=True)
class Queries:
    """The rows to predict.

    Attributes:
        user: Each row's user index, which is 0 for a user without a training row.
        item: Each row's item index, which is 0 for an item without a training row.
        contexts: The index of each context's value, of shape `(rows, contexts)`.
        leaked_text: The reviews being predicted. None unless the study row is marked as leakage.
    """

    user: NDArray[np.int64]
    item: NDArray[np.int64]
    contexts: NDArray[np.int64]
    leaked_text: pa.ChunkedArray | None = None

    def __len__(self) -> int:
        return len(self.user)


@dataclass(frozen=True)
class Ratings:
    """The training rows.

    Attributes:
        user: Each row's user index, from 1.
        item: Each row's item index, from 1.
        rating: Each row's rating, or its z-score for a model with `StandardizedSettings`.
        time: Each row's Unix time in seconds, or 0 if it has none.
        contexts: The index of each context's value, of shape `(rows, contexts)`.
        sizes: The number of indices, 0 included, of the user, the item and each context.
    """

    user: NDArray[np.int64]
    item: NDArray[np.int64]
    rating: NDArray[np.float64]
    time: NDArray[np.int64]
    contexts: NDArray[np.int64]
    sizes: dict[str, int]

    def __len__(self) -> int:
        return len(self.user)

    @property
    def users(self) -> int:
        """The number of user indices, 0 included."""
        return self.sizes["user"]

    @property
    def items(self) -> int:
        """The number of item indices, 0 included."""
        return self.sizes["item"]

    @property
    def mean(self) -> float:
        """The mean rating."""
        return float(self.rating.mean())

    @property
    def queries(self) -> Queries:
        """The training rows without their ratings."""
        return Queries(self.user, self.item, self.contexts)


class RatingTask(PointwiseTask[Ratings, Queries]):
    uses_contexts = True

    def load_training_data(self, split: Path) -> Ratings:
        queries = self.load_queries(split, "train")
        rows = read_partition(split, "train", "rating", "time")
        time = rows["time"].fill_null(0) if "time" in rows.schema.names else np.zeros(len(rows))
        return Ratings(
            queries.user,
            queries.item,
            rows["rating"].to_numpy().copy(),
            np.array(time, np.int64),
            queries.contexts,
            get_field_sizes(split),
        )

    def load_queries(self, split: Path, partition: Partition, leak: bool = False) -> Queries:
        fields = read_fields(split, partition)
        queries = Queries(fields[:, 0].copy(), fields[:, 1].copy(), fields[:, 2:])
        text = read_partition(split, partition, "text")["text"] if leak else None
        return replace(queries, leaked_text=text)

    def load_y_true(self, split: Path, partition: Partition) -> NDArray[np.float64]:
        return np.array(read_partition(split, partition, "rating")["rating"])

    def create_validation_loss(self, split: Path, queries: Queries) -> tuple[Queries, LossFunction]:
        return queries, partial(compute_mse, self.load_y_true(split, "validation"))

    def import_predictions(
        self, split: Path, predictions: ImportedPredictions
    ) -> NDArray[np.float64]:
        ratings = self.load_y_true(split, "train")
        return super().import_predictions(split, predictions).clip(ratings.min(), ratings.max())

    def build_queries(
        self, pairs: histories.Queries, contexts: IntArray, training: Ratings
    ) -> Queries:
        contexts = np.broadcast_to(contexts, (len(pairs), contexts.shape[-1]))
        return Queries(pairs.user, pairs.item * (pairs.item < training.items), contexts)

    def count_scorable_items(self, training: Ratings, catalogue_size: int) -> int:
        return training.items

    def standardize_targets(self, training: Ratings) -> tuple[Ratings, float, float]:
        mean, deviation = training.mean, float(training.rating.std()) or 1.0
        return replace(training, rating=(training.rating - mean) / deviation), mean, deviation

    def clip_scores(self, scores: NDArray[np.float64], training: Ratings) -> NDArray[np.float64]:
        return np.clip(scores, training.rating.min(), training.rating.max())

    def compute_preferences(
        self, ratings: NDArray[np.float32], training: Ratings
    ) -> NDArray[np.floating]:
        return ratings - training.mean


TASK = RatingTask()
