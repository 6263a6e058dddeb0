import numpy as np
import pytest
from in_process import create_planner, run_scoring_jobs
from workspaces import Workspace

from recproof.core.artifacts import read_inputs, read_record
from recproof.data.splitting.storage import read_partition
from recproof.evaluation.settings import Score


def run_mean_row():
    """Return the first cell's split directory and evaluation record."""
    run_scoring_jobs()
    cell = create_planner().plan_study("tiny").report.settings.cells[0]
    return read_inputs(cell.run)["split"], read_record(cell.evaluation)


def get_test_mse(evaluation):
    scores = (Score(*values) for values in evaluation["test"])
    return next(score.value for score in scores if (score.slice, score.metric) == ("all", "mse"))


def test_refit_trains_on_validation_rows_and_keeps_validation_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = Workspace.create(tmp_path, with_source=False)
    split, held_out = run_mean_row()
    workspace.set("protocols.paper.refit", True, "workflow/studies/tiny.yaml")
    refit_split, refit = run_mean_row()

    train, validation, test = (
        read_partition(split, name, "rating")["rating"].to_numpy()
        for name in ("train", "validation", "test")
    )
    expected_mse = np.mean((test - np.concatenate([train, validation]).mean()) ** 2)
    assert get_test_mse(refit) == pytest.approx(expected_mse)
    assert get_test_mse(held_out) != pytest.approx(expected_mse)
    assert refit["validation"] == held_out["validation"] != []
    assert read_inputs(refit_split)["held_out"].resolve() == split.resolve()
