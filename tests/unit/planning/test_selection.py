import json
import re
from pathlib import Path

import pytest
from in_process import build_missing, clean_datasets, create_planner
from workspaces import PROJECT, STUDY, Workspace

from recproof.core.errors import RecproofError
from recproof.workflow.publication import publish_study, publish_suite

TABLE = STUDY["outputs"]["comparison"]
OUTPUTS = {
    "verdicts": {"kind": "verdicts", "title": "Verdicts"},
    "comparison": TABLE,
    "ablation": TABLE | {"rows": ["Ablation"]},
}
CLAIM = {"text": "", "output": "comparison", "better": "Bias", "worse": "Mean", "metric": "mse"}
RESULTS = Path("results/demo/tiny")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = Workspace.create(tmp_path, with_source=False)
    rows = STUDY["rows"] | {"Ablation": {"model": "bias", "settings": {"item_penalty": 1}}}
    study = STUDY | {"rows": rows, "outputs": OUTPUTS, "claims": {"bias-helps": CLAIM}}
    workspace.write_yaml("workflow/studies/tiny.yaml", study)
    workspace.write_yaml("workflow/studies/other.yaml", STUDY)
    return workspace


def publish_tiny_study(**command_line):
    planner = create_planner(**command_line)
    clean_datasets(planner)
    build_missing(planner, [planner.plan_study("tiny").report])
    publish_study(planner.plan_study("tiny"))
    return {str(p.relative_to(RESULTS)): p.read_text() for p in RESULTS.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ({}, {"other": ["comparison"], "tiny": list(OUTPUTS)}),
        ({"studies": ["other"]}, {"other": ["comparison"]}),
        ({"tables": "comparison"}, {"other": ["comparison"], "tiny": ["comparison"]}),
        ({"tables": "tiny/comparison,ablation"}, {"tiny": ["comparison", "ablation"]}),
        ({"studies": "tiny", "tables": ["comparison"]}, {"tiny": ["comparison"]}),
    ],
)
def test_selection_lists_outputs_by_study(workspace, command_line, expected):
    assert create_planner(**command_line).config.selection == expected


def test_params_without_selection_keys_select_all(workspace):
    Path("params.yaml").write_text("suite: demo")
    config = create_planner().config
    assert (list(config.selection), config.params.cores) == (["other", "tiny"], None)


def test_selected_study_must_define_suite(workspace):
    workspace.set("suites", {"public": {"datasets": ["mine"]}}, "workflow/studies/other.yaml")
    with pytest.raises(RecproofError, match=r"other\.yaml has no suite 'demo'"):
        create_planner(studies=["other"])


@pytest.mark.parametrize(
    ("table", "expected_rows", "expected_claims"),
    [("ablation", {"Ablation"}, []), ("verdicts", {"Mean", "Bias"}, ["bias-helps"])],
)
def test_table_selection_plans_only_required_runs(workspace, table, expected_rows, expected_claims):
    planner = create_planner(tables=[table])
    study_plan = planner.plan_study("tiny").report.settings
    assert {cell.row for cell in study_plan.cells} == expected_rows
    assert sum(job.rule == "train" for job in planner.jobs.values()) == len(expected_rows)
    assert list(study_plan.study.claims) == expected_claims


def test_figure_selection_includes_plotted_output(workspace):
    curves = {"kind": "curves", "title": "Curves", "of": "ablation"}
    workspace.set("outputs.curves", curves, "workflow/studies/tiny.yaml")
    study = create_planner(tables=["curves"]).plan_study("tiny").report.settings.study
    assert (list(study.outputs), study.tuned_table) == (["ablation", "curves"], "comparison")


def test_table_selection_retains_other_published_outputs(workspace):
    before = publish_tiny_study()
    workspace.set("rows.Ablation.settings.item_penalty", 500, "workflow/studies/tiny.yaml")
    publish_tiny_study(tables=["ablation"])
    after = publish_tiny_study(tables=["ablation"])
    assert after.keys() == before.keys()
    assert {name for name in before if before[name] != after[name]} == {
        *(f"ablation.{suffix}" for suffix in ("csv", "md", "tex")),
        *(f"record/{n}" for n in ("scores.csv", "metrics.json", "manifest.json", "chapter.json")),
    }
    outputs = json.loads(after["record/chapter.json"])["outputs"]
    assert sorted(outputs) == sorted(OUTPUTS)
    page = publish_suite("demo", {"tiny": None}).read_text()
    assert page.count("From an earlier run") == 2
    assert len(json.loads(after["record/manifest.json"])["runs"]) == 3
    complete = publish_tiny_study()
    assert after["record/scores.csv"] == complete["record/scores.csv"]
    assert json.loads(after["record/metrics.json"]) == json.loads(complete["record/metrics.json"])


@pytest.mark.slow
def test_dvc_repro_applies_selection_and_cores(workspace):
    workspace.set("tables", ["tiny/ablation"])
    workspace.set("cores", 1)
    workspace.run("git", "init")
    outcome = workspace.run("dvc", "repro", PYTHONPATH=str(PROJECT / "src"))
    assert outcome.trained == ["bias"]
    assert re.search(r"Provided cores: 1\b", outcome.output)
    assert [str(path) for path in Path("results/demo").glob("*/*.md")] == [f"{RESULTS}/ablation.md"]
