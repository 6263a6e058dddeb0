"""The interface of a task's `runtime` module, which defines an instance named `TASK`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.data.splitting.storage import Partition, read_partition
from recproof.tasks import histories

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A model's `predict`, with its output's shape and finiteness checked.
type ModelFunction[Inputs] = Callable[[Inputs], NDArray[np.floating]]
type LossFunction = Callable[[NDArray[Any]], float]


@dataclass(frozen=True)
class ImportedPredictions:
    """The parsed lines of another program's prediction file.

    Attributes:
        row_indices: Each line's index among the test rows. Every query has a line.
        values: Each line's prediction. In an item list, `-inf` excludes the item.
        items: Each line's catalogue index if the task `scores_item_lists`, and otherwise empty.
        reject_values: Raises for the first line in a mask, with a message and its line number.
    """

    row_indices: IntArray
    values: NDArray[np.float64]
    items: IntArray
    reject_values: Callable[[NDArray[np.bool_], str], None]

    def to_matrix(self, shape: tuple[int, int]) -> "csr_array":
        """Return positive float32 scores in the order of `values`, and 0 for an excluded item."""
        from scipy.sparse import csr_array

        order = np.unique(self.values, return_inverse=True)[1] + 1
        # As bit patterns, all these integers are distinct floats, in the same order.
        scores = (order.astype(np.int32) + 2**23).view(np.float32)
        scores[self.values == -np.inf] = 0
        return csr_array((scores, (self.row_indices, self.items)), shape)


class Task[Training, Queries, Inputs](ABC):
    """How a task's models are trained, queried and served.

    `Training` is the data that a model is constructed with, `Queries` a partition's held-out
    rows, and `Inputs` the argument of a model's `predict`.
    """

    # Whether the targets are the binary labels of `data.labels`.
    uses_labels: ClassVar[bool] = False
    # Whether a prediction depends on the row's contexts.
    uses_contexts: ClassVar[bool] = False
    # Whether a prediction file scores several candidate items for each test row.
    scores_item_lists: ClassVar[bool] = False

    @abstractmethod
    def load_training_data(self, split: Path) -> Training:
        """Read the training rows, and nothing that is held out."""

    @abstractmethod
    def load_queries(self, split: Path, partition: Partition, leak: bool = False) -> Queries:
        """Read a partition's rows. `leak` is set for a study row that is marked as leakage."""

    @abstractmethod
    def get_output_shape(self, inputs: Inputs, training: Training) -> tuple[int, ...]:
        """Return the shape that a model's `predict` must return for `inputs`."""

    @abstractmethod
    def predict(
        self, model: ModelFunction[Inputs], queries: Queries, training: Training
    ) -> NDArray[Any]:
        """Return the value or the record that a run stores for each query."""

    @abstractmethod
    def create_validation_loss(self, split: Path, queries: Queries) -> tuple[Queries, LossFunction]:
        """Return the validation queries for early stopping, and the loss of their predictions."""

    @abstractmethod
    def import_predictions(self, split: Path, predictions: ImportedPredictions) -> NDArray[Any]:
        """Convert another program's predictions to what `predict` returns for the test rows."""

    @abstractmethod
    def build_queries(
        self, pairs: histories.Queries, contexts: IntArray, training: Training
    ) -> Inputs:
        """Convert a request to a model's inputs. `contexts` has one row, or one for each pair."""

    @abstractmethod
    def score_pairs(
        self,
        model: ModelFunction[Inputs],
        pairs: histories.Queries,
        contexts: IntArray,
        training: Training,
    ) -> NDArray[np.float64]:
        """Return the prediction for each user-item pair."""

    @abstractmethod
    def score_all_items(
        self,
        model: ModelFunction[Inputs],
        users: histories.Queries,
        contexts: IntArray,
        training: Training,
        item_count: int,
    ) -> NDArray[np.floating]:
        """Return unclipped scores of shape `(len(users), item_count)`. `users.item` is ignored."""

    def get_query_indices(self, split: Path) -> IntArray:
        """Return each test row's query, for which a prediction file needs a line, or -1."""
        return np.arange(len(read_partition(split, "test", "row")))

    def adapt_to_list_models(self) -> "Task[Any, Any, Any]":
        """Return the variant of this task that runs a model with `ListSettings`."""
        return self

    def count_scorable_items(self, training: Training, catalogue_size: int) -> int:
        """Return the length of the catalogue prefix that a model can score."""
        return catalogue_size

    def standardize_targets(self, training: Training) -> tuple[Training, float, float]:
        """Return `training` with z-scores as targets, and the targets' mean and deviation."""
        return training, 0.0, 1.0

    def clip_scores(self, scores: NDArray[np.float64], training: Training) -> NDArray[np.float64]:
        """Limit scores to the range of valid predictions."""
        return scores

    def compute_preferences(
        self, ratings: NDArray[np.float32], training: Training
    ) -> NDArray[np.floating]:
        """Weight events for the user similarity that serves new users without `uses_histories`."""
        return np.ones_like(ratings)

    def export_split(self, split: Path) -> dict[str, Callable[[], pa.Table]]:
        """Return readers, by file stem, of the tables to export beside the partitions.

        Each table has a `row` column of row numbers, which the caller converts to row ids.
        """
        return {}


class CatalogueTask[Training, Queries, Inputs](Task[Training, Queries, Inputs]):
    """A task whose models return a score for every catalogue item."""

    scores_item_lists = True

    def score_pairs(
        self,
        model: ModelFunction[Inputs],
        pairs: histories.Queries,
        contexts: IntArray,
        training: Training,
    ) -> NDArray[np.float64]:
        return score_pairs_by_row(
            lambda chunk: model(self.build_queries(chunk, contexts, training)), pairs
        )

    def score_all_items(
        self,
        model: ModelFunction[Inputs],
        users: histories.Queries,
        contexts: IntArray,
        training: Training,
        item_count: int,
    ) -> NDArray[np.floating]:
        return model(self.build_queries(users, contexts, training))


class PointwiseTask[Training, Queries](Task[Training, Queries, Queries]):
    """A task whose models return one number for each user-item pair. `Queries` has a length."""

    @abstractmethod
    def load_y_true(self, split: Path, partition: Partition) -> NDArray[np.float64]:
        """Read the target of each row of `partition`."""

    def get_output_shape(self, inputs: Any, training: Training) -> tuple[int, ...]:
        return (len(inputs),)

    def predict(
        self, model: ModelFunction[Queries], queries: Queries, training: Training
    ) -> NDArray[np.float64]:
        return self.clip_scores(model(queries).astype(np.float64), training)

    def import_predictions(
        self, split: Path, predictions: ImportedPredictions
    ) -> NDArray[np.float64]:
        return predictions.values[np.argsort(predictions.row_indices)]

    def score_pairs(
        self,
        model: ModelFunction[Queries],
        pairs: histories.Queries,
        contexts: IntArray,
        training: Training,
    ) -> NDArray[np.float64]:
        return self.predict(model, self.build_queries(pairs, contexts, training), training)

    def score_all_items(
        self,
        model: ModelFunction[Queries],
        users: histories.Queries,
        contexts: IntArray,
        training: Training,
        item_count: int,
    ) -> NDArray[np.floating]:
        rows, items = np.divmod(np.arange(len(users) * item_count), item_count)
        queries = self.build_queries(replace(users.take(rows), item=items), contexts, training)
        return model(queries).reshape(len(users), item_count).copy()


def score_pairs_by_row(
    score_all_items: ModelFunction[histories.Queries], pairs: histories.Queries
) -> NDArray[np.float64]:
    """Score the catalogue for chunks of `pairs`, and select each pair's item."""
    chunks = map(pairs.take, np.split(np.arange(len(pairs)), range(64, len(pairs), 64)))
    scores = [score_all_items(chunk)[np.arange(len(chunk)), chunk.item] for chunk in chunks]
    return np.concatenate(scores).astype(np.float64)


def load_task(name: str) -> Task[Any, Any, Any]:
    """Import the runtime of the task `name`."""
    task: Task[Any, Any, Any] = import_module(f"recproof.tasks.{name}.runtime").TASK
    return task
