import json
import sys

import pandas as pd
import pytest
import yaml
from model_outputs import compute_outputs
from ratings import run_cli
from release_fixtures import assert_outputs_match, extract_archive, read_expected
from workspaces import PROJECT, Workspace

import recproof
from recproof.comparison import freshness
from recproof.models import plugins
from recproof.serving import refitting
from recproof.workspace import launching

EXPECTED = read_expected("workspace")
MODEL_NAMES = ("pop", "fomc", "ease")
MANIFEST = "results/own/next-item/record/manifest.json"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    # Loading a plugin points this process at its workspace, which must not leak to other tests.
    monkeypatch.setattr(plugins, "__path__", list(plugins.__path__))
    yield Workspace(extract_archive("workspace", tmp_path))
    sys.modules.pop(f"{plugins.__name__}.ease", None)


def run_recproof(workspace, *arguments, **options):
    return workspace.run("recproof", *arguments, PYTHONPATH=str(PROJECT / "src"), **options)


def assert_models_match(root):
    ratings = pd.read_csv(root / "ratings.csv")
    for name in MODEL_NAMES:
        outputs = compute_outputs(recproof.load(root, name, refit=False), name, ratings)
        assert_outputs_match(outputs, EXPECTED[name])


def read_run_paths(workspace):
    return {run["model"]: run["run"] for run in json.loads(workspace.read(MANIFEST))["runs"]}


def test_runs_reproduce_outputs(workspace):
    assert_models_match(workspace.root)


def test_recommend_uses_best_run(workspace):
    output = run_cli("recommend", workspace.root, "--user", "u1", "-k", 3)
    assert f"By {EXPECTED['best']}" in output
    model = recproof.load(workspace.root)
    assert model.run.split != recproof.load(workspace.root, refit=False).run.split
    expected_items = model.recommend("u1", k=3)["item"].tolist()
    assert [word for word in output.split() if word in expected_items] == expected_items


def test_unchanged_data_is_not_parsed_again(workspace, monkeypatch):
    monkeypatch.delattr(freshness, "adopt_data")
    assert recproof.load(workspace.root).name == EXPECTED["best"]


def test_equal_rows_in_other_dialect_use_stored_runs(workspace, monkeypatch):
    monkeypatch.delattr(launching, "run_snakemake")
    workspace.edit("ratings.csv", ",", ";")
    assert recproof.load(workspace.root).name == EXPECTED["best"]


def test_changed_data_is_not_served_from_stored_runs(workspace, monkeypatch):
    targets = []
    monkeypatch.setattr(
        launching, "run_snakemake", lambda _, arguments, __: targets.append(arguments[0])
    )
    with (workspace.root / "ratings.csv").open("a") as file:
        file.write("u1,i7,5,1700000000\n")
    with pytest.raises(recproof.RecproofError, match="no run on the present content of ratings"):
        recproof.load(workspace.root)
    assert targets == ["tune-next-item", "next-item"]


def test_git_ignores_data_and_recommendations(workspace):
    run_cli("recommend", workspace.root, "--all")
    workspace.run("git", "init")
    names = ["ratings.csv", "recommendations.csv"]
    assert workspace.run("git", "check-ignore", *names).output.split() == names


def test_edited_plugin_is_rejected(workspace):
    workspace.edit("workflow/models/ease.py", "@ self.B", "@ -self.B")
    outcome = run_recproof(
        workspace, "recommend", ".", "--user", "u1", "--model", "ease", fails=True
    )
    assert "ease has been edited since it was trained" in outcome.output


def test_gc_keeps_runs_in_manifest(workspace):
    unreferenced_run = workspace.root / "results/runs/ratings/pop" / ("0" * 16)
    unreferenced_run.mkdir()
    refit_directory = recproof.load(workspace.root).directory
    run_recproof(workspace, "gc", "--yes")
    assert (refit_directory / "artifact.json").exists()
    assert not unreferenced_run.exists()
    assert_models_match(workspace.root)


def test_rerun_applies_tuned_settings(workspace):
    tuned_text = workspace.read("workflow/tuned/own/next-item.yaml")
    tuned_penalty = yaml.safe_load(tuned_text)["datasets"]["ratings"]["ease"]["penalty"]
    assert tuned_penalty != 50, "the fixture's tuned value must differ from the plugin's default"
    old_run_path = read_run_paths(workspace)["ease"]

    assert run_recproof(workspace, "run", "--cores", "1").trained == sorted(MODEL_NAMES)

    new_run_path = read_run_paths(workspace)["ease"]
    assert new_run_path != old_run_path
    record = json.loads(workspace.read(f"{new_run_path}/artifact.json"))
    assert record["settings"]["model"]["penalty"] == tuned_penalty
    assert workspace.read("workflow/tuned/own/next-item.yaml") == tuned_text
    assert (workspace.root / old_run_path / "weights.safetensors").exists()


def test_refit_is_built_once(workspace, monkeypatch):
    model = recproof.load(workspace.root, "pop")
    assert model.run.training.popularity.sum() == len(pd.read_csv(workspace.root / "ratings.csv"))
    monkeypatch.setattr(refitting.Refitter, "build_refit", None)
    assert recproof.load(workspace.root, "pop").directory == model.directory


def test_read_only_workspace_is_refitted_elsewhere(workspace, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(refitting.os, "access", lambda path, _: path != workspace.root)
        model = recproof.load(workspace.root, "fomc")
    assert not model.directory.is_relative_to(workspace.root)
    model.save(tmp_path / "model")
    expected = recproof.load(workspace.root, "fomc").recommend()
    assert recproof.load(tmp_path / "model").recommend().equals(expected)


def test_saved_model_names_its_missing_plugin(workspace, monkeypatch, tmp_path):
    recproof.load(workspace.root, "ease").save(tmp_path / "model")
    assert json.loads((tmp_path / "model/model.json").read_text())["plugins"] == ["ease"]
    monkeypatch.chdir(tmp_path)
    with pytest.raises(recproof.RecproofError, match=r"Provide workflow/models/ease\.py"):
        recproof.load("model")
