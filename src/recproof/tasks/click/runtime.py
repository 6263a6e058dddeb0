"""The click task's data types, and how its models are trained and queried.

Unless the data has labels, `data.labels` derives them from its ratings.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.events import IntArray, Timeline
from recproof.data.labels import COLUMNS, compute_labels, read_labels
from recproof.data.splitting.storage import Partition, count_ids, read_catalogue
from recproof.evaluation.losses import compute_auc
from recproof.tasks.base import ImportedPredictions, LossFunction, ModelFunction, PointwiseTask
from recproof.tasks.histories import Queries as Queries


@dataclass(frozen=True)
class Clicks:
    """The training rows that have a label.

    Attributes:
        queries: Each row's user, item and history.
        label: Each row's label, 0 or 1.
        catalogue: The items' ids, titles and attributes. An item's index is its row here.
        known: The index of the first item that has no training row.
    """

    queries: Queries
    label: NDArray[np.float64]
    catalogue: pa.Table
    known: int

    def __len__(self) -> int:
        return len(self.label)


class ClickTask(PointwiseTask[Clicks, Queries]):
    uses_labels = True

    def load_training_data(self, split: Path) -> Clicks:
        label = self.load_y_true(split, "train")
        has_label = ~np.isnan(label)
        queries = self.load_queries(split, "train").take(has_label)
        return Clicks(queries, label[has_label], read_catalogue(split), count_ids(split, "item"))

    def load_queries(self, split: Path, partition: Partition, leak: bool = False) -> Queries:
        timeline = Timeline.from_split(split, partition, *COLUMNS)
        events, indices = timeline.events, timeline.row_indices
        # A log has tens of millions of events, so they are stored in 32 bits.
        item, label = events["entry"].to_numpy(), compute_labels(split, events).astype(np.float32)
        columns, end = events.schema.names, timeline.basket_start[indices]
        rating = events["rating"].to_numpy().astype(np.float32) if "rating" in columns else label
        user, start = events["user"].to_numpy()[indices], timeline.start[indices]
        # An unrated view, or a click from before the log began, has a NaN label.
        return Queries(user, item[indices], start, end, item, rating, label != 0)

    def load_y_true(self, split: Path, partition: Partition) -> NDArray[np.float64]:
        label = read_labels(split, partition)
        if not ((label == 0).any() and (label == 1).any()):
            raise RecproofError(
                f"the {partition} rows need both labels, and have {int(np.nansum(label))} clicks "
                f"and {int((label == 0).sum())} others (for ratings, see --rating-threshold)"
            )
        return label

    def predict(
        self, model: ModelFunction[Queries], queries: Queries, training: Clicks
    ) -> NDArray[np.float64]:
        probabilities = super().predict(model, queries, training)
        if probabilities.min() < 0 or probabilities.max() > 1:
            raise RecproofError(
                "predict() must return probabilities in [0, 1], "
                f"got min={probabilities.min():g}, max={probabilities.max():g}"
            )
        return probabilities

    def create_validation_loss(self, split: Path, queries: Queries) -> tuple[Queries, LossFunction]:
        y_true = self.load_y_true(split, "validation")
        has_label = ~np.isnan(y_true)
        return queries, lambda predicted: 1 - compute_auc(y_true[has_label], predicted[has_label])

    def import_predictions(
        self, split: Path, predictions: ImportedPredictions
    ) -> NDArray[np.float64]:
        is_invalid = (predictions.values < 0) | (predictions.values > 1)
        predictions.reject_values(is_invalid, "is not a probability in [0, 1]")
        return super().import_predictions(split, predictions)

    def build_queries(self, pairs: Queries, contexts: IntArray, training: Clicks) -> Queries:
        return pairs


TASK = ClickTask()
