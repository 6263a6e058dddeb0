"""The contract tests' data and checks for next-item models."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.sample_splits import create_journeys_split, scramble_items
from recproof.evaluation.ranking_metrics import compute_ranking_metric
from recproof.tasks.contract import TaskContract, TrainedRun
from recproof.tasks.histories import Queries
from recproof.tasks.next_item.runtime import Histories

ITEM_COUNT = 240


def compute_hit_rate(ranks: NDArray[Any]) -> float:
    """Return HR@10 under full ranking."""
    return float(compute_ranking_metric(ranks["full:above"], ranks["full:tied"], "hr@10").mean())


def _score_histories(run: TrainedRun, histories: Histories) -> NDArray[Any]:
    """Score new users through the task, which builds a sequence or list model's own inputs."""
    zeros, ones = np.zeros(len(histories), np.int64), np.ones(len(histories.items), np.float32)
    users = Queries(zeros, zeros, histories.start, histories.end, histories.items, ones, ones > 0)
    inputs = run.task.build_queries(users, np.empty(0, np.int64), run.training)
    return np.asarray(run.model.predict(inputs))


class NextItemContract(TaskContract):
    min_effect = 6

    def create_split(self, directory: Path) -> Path:
        sizes = {"users": 500, "items": ITEM_COUNT, "rows": 3500}
        return create_journeys_split(directory, {"new_items": 0.05}, **sizes)

    def scramble_targets(self, test_rows: pa.Table) -> pa.Table:
        return scramble_items(test_rows)

    def select_invariant_predictions(self, predictions: NDArray[Any], split: Path) -> NDArray[Any]:
        """Return the top-10 lists. The other fields are ranks of the targets."""
        return predictions[[f"top:{rank}" for rank in range(1, 11)]]

    def measure_planted_effect(self, run: TrainedRun, predictions: NDArray[Any]) -> float:
        """Return HR@10 as a multiple of the HR@10 of a random ranking."""
        return compute_hit_rate(predictions) / (10 / ITEM_COUNT)

    def check_query_independence(self, run: TrainedRun, directory: Path) -> None:
        histories = run.load_queries("test").histories
        expected = _score_histories(run, histories.take(slice(40)))[[7]]
        np.testing.assert_allclose(_score_histories(run, histories.take([7])), expected, atol=1e-4)

    def check_unknown_inputs(self, run: TrainedRun) -> None:
        # Item 0 is unknown. A history of length 0 is empty.
        for lengths in ([0, 0], [0, 1], [1, 2]):
            histories = Histories(np.array([0, 1]), np.zeros(2, np.int64), np.array(lengths))
            scores = _score_histories(run, histories)
            assert scores.shape == (2, len(run.training.catalogue)), f"shape {scores.shape}"
            assert np.isfinite(scores).all(), f"non-finite scores for history lengths {lengths}"


CONTRACT = NextItemContract()
