"""The interface of a task's `contract` module, which defines an instance named `CONTRACT`.

Only `recproof.testing` imports it, so it is not part of any key.
"""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.sample_splits import copy_split
from recproof.data.splitting.storage import Partition


class TrainedRun(Protocol):
    """The members of `models.runs.Run` that a contract uses."""

    split: Path
    task: Any
    training: Any
    model: Any

    def load_queries(self, partition: Partition, /) -> Any: ...

    def predict(self, queries: Any, /) -> NDArray[Any]: ...


class TaskContract(ABC):
    """The task-specific data and checks of `recproof.testing.ModelContract`."""

    # `measure_planted_effect` must return more than this, unless a case overrides it.
    min_effect: ClassVar[float]

    @abstractmethod
    def create_split(self, directory: Path) -> Path:
        """Generate a small split with a planted effect in `directory`, and return its path."""

    @abstractmethod
    def scramble_targets(self, test_rows: pa.Table) -> pa.Table:
        """Return `test_rows` with different values in the columns that a model must predict."""

    def select_invariant_predictions(self, predictions: NDArray[Any], split: Path) -> NDArray[Any]:
        """Return those test `predictions` that `scramble_targets` must not change."""
        return predictions

    @abstractmethod
    def measure_planted_effect(self, run: TrainedRun, predictions: NDArray[Any]) -> float:
        """Score the test `predictions` of `run`. Higher is better."""

    @abstractmethod
    def check_query_independence(self, run: TrainedRun, directory: Path) -> None:
        """Assert that removing other queries changes no prediction. `directory` is empty."""

    @abstractmethod
    def check_unknown_inputs(self, run: TrainedRun) -> None:
        """Assert that the model scores ids without training rows, and empty histories."""


def assert_subset_predictions_equal(run: TrainedRun, indices: Any, directory: Path) -> None:
    """Assert that the test rows at `indices` get the same predictions without the other rows."""
    queries = run.load_queries("test")
    assert len(indices) < len(queries), "indices must omit a test row"
    subset_split = copy_split(run.split, directory / "split", lambda rows: rows.take(indices))
    actual = run.predict(run.task.load_queries(subset_split, "test"))
    np.testing.assert_allclose(actual, run.predict(queries)[indices], atol=1e-5)
