import re
from pathlib import Path

import pytest
from in_process import build_missing, clean_datasets, create_planner
from ratings import run_cli
from workspaces import Workspace

from recproof.core.errors import RecproofError
from recproof.models import plugins


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plugins, "__path__", list(plugins.__path__))
    return Workspace.create(tmp_path, with_source=False)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["rating", "click", "next-item", "top-n"])
def test_new_model_and_study_train_unedited(workspace, task):
    name = f"new-{task}"
    run_cli("new", "model", name, "--task", task)
    run_cli("new", "study", name)
    overrides = {"suites": {"demo": {"seeds": 1}}, "models": {name: {"epochs": 1, "size": 8}}}
    planner = create_planner(**overrides)
    clean_datasets(planner, name)
    tables = planner.plan_study(name).tables
    cells = tables.settings.cells
    assert [cell.row for cell in cells] == ["Baseline", name, name, "Ablation"]
    assert len({cell.run for cell in cells}) == 3
    build_missing(planner, [tables])
    assert re.search(r"Ablation \| \**\d\.\d", (tables.directory / "ablation.md").read_text())
    assert name in create_planner(suite="public").config.studies


def test_new_study_defaults_to_bundled_model(workspace):
    assert "There is no model on, so the study tests pmn" in run_cli("new", "study", "on")
    study = create_planner().config.studies["on"]
    assert (study.title, study.rows["Ablation"].settings) == ("on", {"behaviour": False})


def test_new_study_overwrites_nothing(workspace):
    content = workspace.read("workflow/studies/tiny.yaml")
    with pytest.raises(RecproofError, match=r"tiny\.yaml exists"):
        run_cli("new", "study", "tiny")
    assert workspace.read("workflow/studies/tiny.yaml") == content


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model", "pmn"], "the model pmn exists"),
        (["model", "AutoInt"], "must be lower-case"),
        (["model", "_mine"], "must be lower-case"),
        (["model", "mine", "--task", "clik"], "Did you mean 'click'?"),
        (["model", "mine", "workflow"], "recproof init"),
        (["study", "mine", "--model", "dinn"], "Did you mean 'din'?"),
    ],
)
def test_new_rejects_invalid_arguments(workspace, arguments, message):
    with pytest.raises(RecproofError, match=message):
        run_cli("new", *arguments)
    assert not [*Path("workflow/models").glob("*"), *Path("workflow/studies").glob("mine*")]
