"""The contract tests' data and checks for list models."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.sample_splits import create_journeys_split, scramble_items
from recproof.evaluation.list_metrics import compute_list_metric
from recproof.tasks.contract import TaskContract, TrainedRun
from recproof.tasks.user_items import UserItems

ITEM_COUNT = 240


class TopNContract(TaskContract):
    min_effect = 6

    def create_split(self, directory: Path) -> Path:
        splitting = {"order": "time", "validation": 0.15, "test": 0.2, "negatives": 0}
        return create_journeys_split(directory, splitting, users=500, items=ITEM_COUNT, rows=5000)

    def scramble_targets(self, test_rows: pa.Table) -> pa.Table:
        return scramble_items(test_rows)

    def select_invariant_predictions(self, predictions: NDArray[Any], split: Path) -> NDArray[Any]:
        """Return the top-10 lists. The other fields are ranks of the targets."""
        return predictions[[f"top:{rank}" for rank in range(1, 11)]]

    def measure_planted_effect(self, run: TrainedRun, predictions: NDArray[Any]) -> float:
        """Return recall@10 as a multiple of the recall@10 of a random ranking."""
        targets = run.load_queries("test").collect_ranks(predictions)
        return float(compute_list_metric(targets, "recall@10").mean()) / (10 / ITEM_COUNT)

    def check_query_independence(self, run: TrainedRun, directory: Path) -> None:
        histories = run.load_queries("test").histories
        expected = run.model.predict(histories.take(slice(40)))[[7]]
        np.testing.assert_allclose(run.model.predict(histories.take([7])), expected, atol=1e-4)

    def check_unknown_inputs(self, run: TrainedRun) -> None:
        # The catalogue's last item has no training row.
        item_count = len(run.training.catalogue)
        for items in ([], [item_count - 1], [1, 1, item_count - 1]):
            event_count = len(items)
            rows = UserItems(
                np.array([1, 0]),
                np.array([0, 0, event_count]),
                np.array(items, np.int64),
                np.ones(event_count, np.float32),
                np.zeros(event_count, np.int64),
            )
            scores = run.model.predict(rows)
            assert scores.shape == (2, item_count), f"shape {scores.shape}"
            assert np.isfinite(scores).all(), f"non-finite scores for the history {items}"


CONTRACT = TopNContract()
