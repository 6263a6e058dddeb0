"""Tuned settings apply only to the data, the split and the seeds that they were selected with."""

import shutil
from pathlib import Path

import pytest
import yaml
from in_process import build_missing, clean_datasets, create_planner
from workspaces import DATASET, PROJECT, RAW

from recproof.core.artifacts import RECORD
from recproof.workflow.tuned import write_assumed_provenance, write_tuned

STUDY = "workflow/studies/tiny.yaml"
DATASETS = "workflow/datasets/mine.yaml"
TUNED = "workflow/tuned/demo/tiny.yaml"
DEFAULT_PENALTY, TUNED_PENALTY = 5, 77


def tune_study(**command_line):
    planner = create_planner(**{"trials": 2} | command_line)
    clean_datasets(planner)
    build_missing(planner, planner.plan_searches("tiny").values())
    assert write_tuned(planner, "tiny")


def plan_study(dataset="mine", **command_line):
    """Return the Bias row's item_penalty, and the budget that the report states."""
    planner = create_planner(**command_line)
    study_plan = planner.plan_study("tiny").report.settings
    cell = next(cell for cell in study_plan.cells if (cell.row, cell.dataset) == ("Bias", dataset))
    budget = study_plan.study.tuned.describe_budget(dataset) if study_plan.study.tuned else "none"
    return planner.jobs[cell.run / RECORD].settings.model.item_penalty, budget


def write_ratings(name, offset=0):
    rows = (f"u{index % 11},i{index % 13},{(index + offset) % 5 + 1}\n" for index in range(143))
    Path(name).write_text("user,item,rating\n" + "".join(rows))


@pytest.fixture
def workspace(current_workspace):
    current_workspace.set("suites.demo.seeds", 2)
    tune_study()
    current_workspace.set("datasets.mine.Bias.item_penalty", TUNED_PENALTY, TUNED)
    return current_workspace


def test_tuning_applies_only_to_same_content(workspace):
    workspace.write_reviews(RAW, seed=1)
    assert plan_study() == (DEFAULT_PENALTY, "none")
    workspace.write_reviews(RAW, seed=0)
    assert plan_study() == (TUNED_PENALTY, "2 trials a model")


def test_tuning_applies_only_to_seeds_whose_test_rows_it_excluded(workspace):
    assert plan_study(suites={"demo": {"seeds": [1]}}) == (TUNED_PENALTY, "2 trials a model")
    workspace.set("suites.demo.seeds", 4)
    assert plan_study() == (DEFAULT_PENALTY, "none")
    planner = create_planner()
    planner.plan_study("tiny")
    assert planner.ignored_tuning["tiny"]["mine"].startswith("seeds [2, 3] may test on")


@pytest.mark.parametrize(
    ("key", "value", "file"), [("protocols.paper.order", "time", STUDY), ("mine.core", 2, DATASETS)]
)
def test_tuning_applies_only_to_same_split(workspace, key, value, file):
    workspace.set(key, value, file)
    assert plan_study() == (DEFAULT_PENALTY, "none")


def test_tuning_one_dataset_keeps_values_and_budget_of_another(workspace):
    workspace.set("second", DATASET, DATASETS)
    workspace.write_reviews("data/raw/second/reviews.json", seed=1)
    workspace.set("suites.demo.datasets", ["mine", "second"], STUDY)
    assert plan_study("second") == (DEFAULT_PENALTY, "none")
    tune_study(trials=3, tune_datasets=["second"])
    assert plan_study("mine") == (TUNED_PENALTY, "2 trials a model")
    assert plan_study("second")[1] == "3 trials a model"


def test_budget_names_rows_added_after_tuning(workspace):
    workspace.set("rows.MF", {"model": "mf"}, STUDY)
    workspace.set("outputs.comparison.rows", ["Mean", "Bias", "MF"], STUDY)
    assert plan_study() == (TUNED_PENALTY, "2 trials a model, but none for MF")


def test_custom_data_keeps_tuning_when_renamed_and_loses_it_when_replaced(current_workspace):
    write_ratings("a.csv")
    current_workspace.set("suite", "own")
    current_workspace.set("data", {"shop": {"file": "a.csv"}})
    tune_study()
    Path("a.csv").rename("b.csv")
    current_workspace.set("data.shop.file", "b.csv")
    assert plan_study("shop")[1] == "2 trials a model"
    write_ratings("b.csv", offset=1)
    assert plan_study("shop") == (DEFAULT_PENALTY, "none")


@pytest.mark.parametrize("has_provenance", [True, False])
def test_custom_data_does_not_inherit_tuning_by_name(workspace, has_provenance):
    if not has_provenance:
        workspace.set("provenance", {}, TUNED)
    Path(DATASETS).unlink()
    write_ratings("a.csv")
    assert plan_study(data={"mine": {"file": "a.csv"}}) == (DEFAULT_PENALTY, "none")


def test_release_1_file_is_tied_to_data_of_first_run(workspace):
    values = yaml.safe_load(workspace.read(TUNED))
    del values["provenance"]
    workspace.write_yaml(TUNED, values)
    write_assumed_provenance(create_planner(), "tiny")
    assert plan_study() == (TUNED_PENALTY, "2 trials a model")
    assert plan_study(suites={"demo": {"seeds": 3}}) == (DEFAULT_PENALTY, "none")
    workspace.write_reviews(RAW, seed=1)
    assert plan_study() == (DEFAULT_PENALTY, "none")
    assert yaml.safe_load(workspace.read(TUNED)) == values


def test_committed_public_tuning_applies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PROJECT / "params.yaml", tmp_path)
    shutil.copytree(PROJECT / "workflow", tmp_path / "workflow")
    planner = create_planner(suite="public")
    for name, study in planner.config.studies.items():
        if not study.tuned:
            continue
        applied = planner._apply_tuning(name).tuned
        current = {dataset: planner.get_provenance(name, dataset) for dataset in study.datasets}
        assert planner.ignored_tuning[name] == {}, current
        assert applied.datasets == study.tuned.datasets
        assert study.tuned.provenance.keys() == study.tuned.datasets.keys()
