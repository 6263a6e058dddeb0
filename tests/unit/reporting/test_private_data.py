"""After a command on a user's data, `git add -A` stages none of that data."""

import json
import shutil
from pathlib import Path

import pytest
from in_process import clean_datasets
from private_data import MARKER, find_staged_leaks, list_staged_files, write_private_files
from ratings import run_cli
from workspaces import PROJECT, STUDY, Workspace

import recproof
from recproof.planning.config import read_config
from recproof.planning.planner import Planner
from recproof.workflow.job_runner import run_job
from recproof.workflow.manifest import MANIFEST
from recproof.workflow.private_files import exclude_private_files
from recproof.workflow.publication import publish_study, publish_suite
from recproof.workspace.creation import create_workspace

STUDY_DIRECTORY = Path("results/own/tiny")
CONTEXT_VALUES = {"kind": "context_values", "title": "Context values"}


def create_planner():
    return Planner(read_config(Path("workflow"), {}, run_job))


def run_study():
    """Run the steps of `recproof run` in this process."""
    exclude_private_files(Path())
    planner = create_planner()
    clean_datasets(planner)
    jobs = planner.plan_study("tiny")
    for job in planner.jobs.values():
        if not job.record.exists():
            run_job(job)
    publish_study(jobs)
    publish_suite("own", {"tiny": jobs.report.directory.name})


@pytest.fixture(scope="module")
def published_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("private") / "workspace"
    create_workspace(root, with_papers=False)
    (root / "workflow/studies").mkdir()
    workspace = Workspace(root)
    workspace.set("suite", "own")
    workspace.set("data", {"shop": write_private_files(root)})
    rows = STUDY["rows"] | {"Other": {"predictions": str(root / "missing-{seed}.csv")}}
    comparison = STUDY["outputs"]["comparison"] | {"rows": list(rows)}
    outputs = {"comparison": comparison, "contexts": CONTEXT_VALUES}
    study = STUDY | {"rows": rows, "outputs": outputs, "suites": {"own": {}}}
    workspace.write_yaml("workflow/studies/tiny.yaml", study)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(root)
        run_study()
    workspace.edit("workflow/studies/tiny.yaml", f"{root}/", "")
    return root


@pytest.fixture
def root(published_root, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(published_root, tmp_path / "workspace"))
    return Path.cwd()


def test_raw_values_are_published_only_to_ignored_directory(published_root):
    assert find_staged_leaks(published_root) == []
    expected_files = {"results/own/report.html", f"{STUDY_DIRECTORY}/comparison.csv"}
    assert expected_files <= set(list_staged_files(published_root))
    for name in ("contexts.csv", "report.html"):
        assert MARKER in (published_root / STUDY_DIRECTORY / "private" / name).read_text()


def test_report_lists_item_columns(published_root):
    """The numeric column `year` is not read, since no `attributes` setting names it."""
    report = (published_root / "results/own/report.html").read_text()
    assert "Item columns read as attributes: genres." in report


def test_command_outputs_are_not_staged(root):
    run_cli("recommend", ".", "--all")
    run_cli("recommend", ".", "--all", "--out", "lists [1].csv")
    run_cli("export", ".", "--out", "splits")
    recproof.load(root).save(root / "model")
    assert find_staged_leaks(root) == []


def test_undeclared_input_file_is_not_staged(root):
    shutil.copy("reviews.csv", "inspected.csv")
    shutil.copy("reviews.csv", "fitted.csv")
    run_cli("inspect", "inspected.csv")
    recproof.fit("fitted.csv", "mean")
    assert find_staged_leaks(root) == []


def test_predictions_of_any_seed_are_not_staged(root):
    for seed in (0, 7):
        Path(f"missing-{seed}.csv").write_text(MARKER)
    exclude_private_files(root)
    assert find_staged_leaks(root) == []


def test_crawl_is_not_staged(root):
    Path(".gitignore").write_text(Path(".gitignore").read_text().replace("/data/raw/*/*\n", ""))
    Path("site.yaml").write_text("item: {review: p, user: b, item: b, rating: i}")
    Path("pages").mkdir()
    Path("pages/a.html").write_text(f"<p><b>{MARKER}</b><i>4</i></p>")
    assert "1 reviews" in run_cli("crawl", "site.yaml", "--pages", "pages")
    assert find_staged_leaks(root) == []


def test_release_1_results_are_ignored_until_published_again(root):
    manifest = json.loads((STUDY_DIRECTORY / MANIFEST).read_text())
    del manifest["private_outputs"]
    manifest["files"] += ["contexts.csv", "record/chapter.html"]
    (STUDY_DIRECTORY / MANIFEST).write_text(json.dumps(manifest))
    (STUDY_DIRECTORY / "record/chapter.json").unlink()
    for path in ("contexts.csv", "record/chapter.html", "../report.html"):
        (STUDY_DIRECTORY / path).write_text(MARKER)
    output_names = ("splits/seed-0/test.csv", "models/a/model.json", "models/a/data/splits/ids")
    for path in map(Path, ("recommendations.csv", *output_names)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(MARKER)

    exclude_private_files(root)
    publish_suite("own", {"tiny": None})
    assert find_staged_leaks(root) == []

    run_study()
    assert find_staged_leaks(root) == []
    expected_files = {"results/own/report.html", f"{STUDY_DIRECTORY}/comparison.csv"}
    assert expected_files <= set(list_staged_files(root))


@pytest.mark.parametrize(
    ("suite", "expected_types"),
    [
        ("own", "attention_example case_study context_values heat_maps nearest_words"),
        ("demo", ""),
        ("public", ""),
    ],
)
def test_paper_outputs_are_private_only_on_user_data(root, suite, expected_types):
    Path("workflow/studies/tiny.yaml").unlink()
    shutil.copytree(PROJECT / "workflow", "workflow", dirs_exist_ok=True)
    for study in ("deepconn", "cities"):
        Path(f"workflow/studies/{study}.yaml").unlink()
    Workspace(root).set("suite", suite)
    Workspace(root).set(f"suites.{suite}.seeds", 1)
    planner = create_planner()
    study_plans = [planner.plan_study(name).report.settings for name in planner.config.studies]
    private_types = {
        output.kind
        for study_plan in study_plans
        for name, output in study_plan.study.outputs.items()
        if study_plan.is_private(name)
    }
    assert private_types == set(expected_types.split())
