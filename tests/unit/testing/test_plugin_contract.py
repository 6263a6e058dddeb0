"""A user can run the contract tests on a plugin, and they detect defects."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from recproof.core.errors import RecproofError
from recproof.models.plugins import PLUGIN_DIRECTORY
from recproof.testing.suite import load_contract

RELEASE_1_PLUGIN = Path(__file__).parents[2] / "integration/release/format1/programs/ease.py"
# For each defective plugin: the text to replace in EASE, its replacement, and the failing test.
DEFECTS = {
    "inverted": ("@ self.B", "@ -self.B", "test_learns_planted_effect"),
    "unseeded": (
        "np.eye(self.size) -",
        "np.random.rand() * np.eye(self.size) -",
        "test_test_targets_do_not_leak",
    ),
    "unsaved": ('("B",)', "()", "test_saved_run_predicts_identically"),
    "batched": (
        "@ self.B",
        "@ self.B * len(histories)",
        "test_prediction_is_independent_of_other_queries",
    ),
    "normalized": (
        "@ self.B",
        "@ self.B / self.matrix(histories).sum(1)[:, None]",
        "test_scores_unknown_inputs",
    ),
    "restarting": (
        "    penalty: float",
        "    epochs: int = 3\n    penalty: float",
        "test_interrupted_training_resumes_exactly",
    ),
}
TEST_SOURCE = f"""
from recproof.testing import ModelCase, ModelContract

class TestModels(ModelContract):
    workspace = "lab"
    cases = [
        *map(ModelCase, {["ease", *DEFECTS]}),
        ModelCase("restarting", variant="declared", is_resumable=False),
    ]
"""


@pytest.mark.slow
def test_release_1_plugin_passes_and_each_defective_copy_fails(tmp_path):
    source, directory = RELEASE_1_PLUGIN.read_text(), tmp_path / "lab" / PLUGIN_DIRECTORY
    directory.mkdir(parents=True)
    (directory / "ease.py").write_text(source)
    for model, (old, new, _) in DEFECTS.items():
        (directory / f"{model}.py").write_text(source.replace(old, new))
    (tmp_path / "test_models.py").write_text(TEST_SOURCE)
    command = [sys.executable, "-m", "pytest", "--verbose", "--tb=no"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    outcomes = {
        (case, test): outcome
        for test, case, outcome in re.findall(r"::(\w+)\[next_item-(.+?)\] ([A-Z]+)", output)
    }
    for passing_case in ("ease", "restarting-declared"):
        actual = [outcome for (case, _), outcome in outcomes.items() if case == passing_case]
        assert actual == ["PASSED"] * 6, output
    for model, (*_, test) in DEFECTS.items():
        assert outcomes[model, test] == "FAILED", model


def test_task_without_a_contract_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "untested").mkdir()
    (tmp_path / "untested/__init__.py").touch()
    monkeypatch.setattr("recproof.tasks.__path__", [str(tmp_path)])
    with pytest.raises(RecproofError, match=r"untested\.contract must define CONTRACT"):
        load_contract("untested")
    del sys.modules["recproof.tasks.untested"]
