"""The contract tests' data and checks for rating models."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.sample_splits import generate_review_table, make_split, scramble_ratings
from recproof.data.splitting.storage import read_partition
from recproof.tasks.contract import TaskContract, TrainedRun, assert_subset_predictions_equal


class RatingContract(TaskContract):
    min_effect = 0.15

    def create_split(self, directory: Path) -> Path:
        # Split by time, so that all of a user's later events are held-out rows.
        table = generate_review_table(contexts=["month", "weekday"])
        return make_split(directory, table, order="time")

    def scramble_targets(self, test_rows: pa.Table) -> pa.Table:
        return scramble_ratings(test_rows)

    def measure_planted_effect(self, run: TrainedRun, predictions: NDArray[Any]) -> float:
        """Return the relative reduction in MSE from predicting the mean training rating."""
        y_true = run.task.load_y_true(run.split, "test")
        baseline_mse = np.mean((run.training.rating.mean() - y_true) ** 2)
        return float(1 - np.mean((predictions - y_true) ** 2) / baseline_mse)

    def check_query_independence(self, run: TrainedRun, directory: Path) -> None:
        rows = read_partition(run.split, "test", "user", "time").to_pandas()
        earliest_indices = rows.sort_values("time").drop_duplicates("user").index.to_numpy()
        assert_subset_predictions_equal(run, earliest_indices, directory)

    def check_unknown_inputs(self, run: TrainedRun) -> None:
        queries = run.load_queries("test")
        for columns in (["user"], ["item"], ["user", "item"]):
            unknown_ids = dict.fromkeys(columns, np.zeros_like(queries.user))
            predictions = run.predict(replace(queries, **unknown_ids))
            assert predictions.shape == queries.user.shape
            offset = predictions.mean() - run.training.rating.mean()
            assert abs(offset) < 1, f"with unknown {columns}, the mean is off by {offset:.2f}"


CONTRACT = RatingContract()
