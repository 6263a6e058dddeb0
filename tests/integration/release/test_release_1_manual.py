"""The examples of release 1's manual still run."""

import re
import sys

import pandas as pd
import pytest
from ratings import generate_films, generate_ratings
from release_fixtures import FIXTURE_DIRECTORY
from workspaces import PROJECT, Workspace

PROGRAM_DIRECTORY = FIXTURE_DIRECTORY / "programs"


@pytest.fixture
def workspace(tmp_path):
    generate_ratings().to_csv(tmp_path / "ratings.csv", index=False)
    generate_films().to_csv(tmp_path / "films.csv", index=False)
    return Workspace(tmp_path)


def run_program(workspace, name):
    interpreter = ["bash", "-e"] if name.endswith(".sh") else [sys.executable]
    return workspace.run(*interpreter, PROGRAM_DIRECTORY / name, PYTHONPATH=str(PROJECT / "src"))


def test_your_data_programs_run(workspace):
    outcome = run_program(workspace, "compare_and_recommend.sh")
    assert outcome.trained == ["itemmean", "itemmean", "pmn", "pmn"]
    assert pd.read_parquet(workspace.root / "lists.parquet")["user"].nunique() == 60
    assert "attention to an earlier item" in run_program(workspace, "fit_and_save.py").output


def test_your_model_programs_are_still_the_manuals():
    """The manual's tests run its examples, which are release 1's while both are identical."""
    page = (PROJECT / "docs/your-model.md").read_text()
    examples = re.findall(r"```(?:sh|python)\n(.*?)```", page, re.S)
    names = "ease.py compare_plugin.sh export_splits.sh write_predictions.py import_predictions.sh"
    expected = [(PROGRAM_DIRECTORY / name).read_text() for name in names.split()]
    assert [example for example in examples if example in expected] == expected, (
        "docs/your-model.md changed a release 1 example. Run the stored copies in this file."
    )
