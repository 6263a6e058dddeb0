"""The contract tests' data and checks for click models."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.sample_splits import create_films_split, scramble_ratings
from recproof.data.splitting.storage import read_partition
from recproof.evaluation.losses import compute_auc
from recproof.tasks.contract import TaskContract, TrainedRun, assert_subset_predictions_equal


def _find_first_rows(split: Path) -> NDArray[np.intp]:
    """Return the index of each user's first test row, whose history has no test row."""
    user_indices = read_partition(split, "test", "owner")["owner"].to_numpy()
    return np.unique(user_indices, return_index=True)[1]


class ClickContract(TaskContract):
    min_effect = 0.66

    def create_split(self, directory: Path) -> Path:
        # Only item quality is planted, so that a model without personalization can learn it.
        sizes = {"users": 150, "items": 80, "rows": 6000}
        return create_films_split(directory, "anime", **sizes, taste_effect=0)

    def scramble_targets(self, test_rows: pa.Table) -> pa.Table:
        return scramble_ratings(test_rows)

    def select_invariant_predictions(self, predictions: NDArray[Any], split: Path) -> NDArray[Any]:
        return predictions[_find_first_rows(split)]

    def measure_planted_effect(self, run: TrainedRun, predictions: NDArray[Any]) -> float:
        """Return the AUC."""
        y_true = run.task.load_y_true(run.split, "test")
        has_label = ~np.isnan(y_true)
        return compute_auc(y_true[has_label], predictions[has_label])

    def check_query_independence(self, run: TrainedRun, directory: Path) -> None:
        assert_subset_predictions_equal(run, _find_first_rows(run.split), directory)

    def check_unknown_inputs(self, run: TrainedRun) -> None:
        queries = run.load_queries("test")
        for description, changes in {
            "an unknown item": {"item": np.zeros_like(queries.item)},
            "an empty history": {"start": queries.end},
        }.items():
            predictions = run.predict(replace(queries, **changes))
            assert predictions.shape == queries.item.shape
            mean = predictions.mean()
            # A constant predictor may be saturated.
            assert 0.02 < mean < 0.98 or (run.predict(queries) == mean).all(), (
                f"with {description}, the mean probability is {mean:.3f}"
            )


CONTRACT = ClickContract()
