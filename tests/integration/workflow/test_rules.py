"""Graphs, dry runs and checkpoints, through the real `snakemake`."""

import re
import shutil

import pytest
from workspaces import DATASET, RAW

pytestmark = pytest.mark.slow


def read_tree(root):
    """Snakemake maintains `.snakemake`, and Python the source copy's bytecode."""
    paths = (path.relative_to(root) for path in root.rglob("*"))
    return {
        path: (root / path).is_file() and (root / path).read_bytes()
        for path in paths
        if path.parts[0] not in (".snakemake", "src")
    }


def list_graph_rules(workspace, option):
    return re.findall(r'label = "(\w+)', workspace.run_snakemake(option).output)


def test_reader_edit_cleans_again_and_retrains_nothing(finished_workspace):
    expected_scores = finished_workspace.read_scores()
    for path in finished_workspace.root.glob("src/recproof/data/readers/*.py"):
        path.write_text(path.read_text() + "\nADDED_LINE = 1\n")
    outcome = finished_workspace.run_snakemake()
    started_rules = set(re.findall(r"(\w+) \S+/\w{16} \(", outcome.output))
    assert started_rules == {"clean", "tables", "figures", "report"}
    assert finished_workspace.read_scores() == expected_scores
    assert list_graph_rules(finished_workspace, "--dag").count("train") == 2


def test_rule_graph_is_complete_after_run_and_raw_file_is_protected(finished_workspace):
    finished_workspace.set(
        "mine.files.reviews.url", "http://127.0.0.1/r.json", "workflow/datasets/mine.yaml"
    )
    assert sorted(list_graph_rules(finished_workspace, "--rulegraph")) == sorted(
        ["fetch", "clean", "split", "train", "evaluate", "tables", "figures", "report", "all"]
    )
    assert (
        "delete it to fetch it again"
        in finished_workspace.run_snakemake("-n", "-f", RAW, fails=True).output
    )


def declare_custom_ratings(workspace):
    rows = (f"u{index % 7},i{index % 11},{index % 5 + 1}\n" for index in range(77))
    (workspace.root / "ratings.csv").write_text("user,item,rating\n" + "".join(rows))
    workspace.set("data", {"shop": {"file": "ratings.csv"}})
    workspace.set("suite", "own")


def test_dry_run_imports_nothing_and_run_imports_in_rule(new_workspace):
    declare_custom_ratings(new_workspace)
    shutil.rmtree(new_workspace.root / "data")
    expected_tree = read_tree(new_workspace.root)
    output = new_workspace.run("recproof", "run", "-n").output
    assert re.search(r"(?m)^adopt +1$", output)
    assert re.search(r"(?m)^train +\d+$", output)
    assert read_tree(new_workspace.root) == expected_tree
    assert set(new_workspace.run_snakemake().trained) == {"bias", "mean"}


# Makes `clean mine` finish while `generate other` has written its output but is still running.
OVERLAP_CODE = """
import threading

is_generated, is_replanned = threading.Event(), threading.Event()
run_job = executor.run_job

def run_overlapping_job(rule, output, log):
    if rule == "clean":
        is_generated.wait(60)
    elif rule == "split":
        is_replanned.set()
    run_job(rule, output, log)
    if rule == "generate":
        is_generated.set()
        is_replanned.wait(20)

executor.run_job = run_overlapping_job
"""


def append_to_snakefile(workspace, code):
    (workspace.root / "Snakefile").write_text(workspace.read("Snakefile") + code)


def test_checkpoint_during_job_of_other_dataset_drops_no_job(new_workspace):
    generated = DATASET | {"generator": {"name": "reviews", "users": 40, "items": 30, "rows": 400}}
    new_workspace.set("other", generated, "workflow/datasets/mine.yaml")
    new_workspace.set("suites.demo.datasets", ["mine", "other"], "workflow/studies/tiny.yaml")
    append_to_snakefile(new_workspace, OVERLAP_CODE)
    assert new_workspace.run_snakemake().trained == ["bias", "bias", "mean", "mean"]
    assert {row["dataset"] for row in new_workspace.read_scores()} == {"mine", "other"}


def test_unscheduled_job_fails_run(new_workspace):
    append_to_snakefile(new_workspace, "session.is_in_dag = lambda path: False\n")
    assert "required jobs did not run" in new_workspace.run_snakemake(fails=True).output


# Makes planning fail once the rule `adopt` has finished.
PLANNING_ERROR_CODE = """
from recproof.core.errors import RecproofError
from recproof.planning.planner import Planner

plan_study = Planner.plan_study

def plan_study_until_imported(planner, name):
    if not planner.list_pending_imports(name):
        raise RecproofError("the imported columns are invalid")
    return plan_study(planner, name)

Planner.plan_study = plan_study_until_imported
"""


def test_planning_error_after_checkpoint_is_printed_once(new_workspace):
    declare_custom_ratings(new_workspace)
    append_to_snakefile(new_workspace, PLANNING_ERROR_CODE)
    output = new_workspace.run("recproof", "run", fails=True).output
    assert output.count("Error: the imported columns are invalid") == 1, output
    assert "Traceback" not in output
