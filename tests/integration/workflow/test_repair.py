"""Checksums, the store, and the repair of damaged or deleted artifacts."""

import json
import os
import shutil
from pathlib import Path

import pytest
import yaml
from in_process import build_missing, create_planner, list_runs, list_scoring_jobs, run_scoring_jobs

from recproof.core.artifacts import RECORD, DamagedArtifactError, read_record, remove_path
from recproof.core.checksums import verify_artifact
from recproof.planning import verification
from recproof.planning.jobs import STAGES
from recproof.workflow.garbage_collection import compute_sizes, find_garbage
from recproof.workflow.repair import repair_workspace
from recproof.workflow.store import STORE, STORED_RULES, list_artifacts


def flip_byte(path):
    """Edit in place, and keep the size and the modification time."""
    status, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def truncate_file(path):
    os.truncate(path, 100)


def edit_score(path):
    record = json.loads(path.read_text())
    record["test"][0][3] = 0.001
    path.write_text(json.dumps(record))


def find_first(pattern):
    return min(Path().glob(pattern))


def read_files(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


@pytest.fixture
def workspace(current_workspace):
    run_scoring_jobs()
    # This run fills the verification cache.
    assert run_scoring_jobs() == ([], [])
    return current_workspace


@pytest.mark.parametrize(
    ("pattern", "damage_file", "expected_rule"),
    [
        ("data/clean/*/*/interactions.parquet", flip_byte, "clean"),
        ("data/splits/*/*/train.parquet", truncate_file, "split"),
        ("results/runs/*/bias/*/weights.safetensors", truncate_file, "train"),
        ("results/runs/*/bias/*/artifact.json", truncate_file, "train"),
        ("results/runs/*/bias/*/artifact.json", lambda path: path.write_text("{}"), "train"),
        ("data/clean/*/*/artifact.json", lambda path: path.write_text('{"format": 1}'), "clean"),
        ("results/evaluations/*/bias/*/artifact.json", edit_score, "evaluate"),
    ],
)
def test_artifact_damaged_in_place_is_rebuilt(workspace, pattern, damage_file, expected_rule):
    path = find_first(pattern)
    damage_file(path)
    with pytest.raises(DamagedArtifactError, match=f"^{path.parent} is damaged: {path.name} .*$"):
        verify_artifact(path.parent)

    (message,), executed_rules = run_scoring_jobs()

    assert message.startswith(f"{path.parent} is damaged")
    assert executed_rules == [expected_rule]
    verify_artifact(STORE / path.parent)
    assert run_scoring_jobs() == ([], [])


@pytest.mark.parametrize("name", ["weights.safetensors", RECORD])
def test_deleted_file_is_restored_without_training(workspace, name):
    expected_files = read_files("results")
    (list_runs()["Bias"] / name).unlink()
    assert run_scoring_jobs()[1] == []
    assert read_files("results") == expected_files


def test_deleted_dvc_outputs_are_restored_as_hard_links(workspace):
    outputs = yaml.safe_load(workspace.read("dvc.yaml"))["stages"]["reproduce"]["outs"]
    output_directories = [Path(name) for output in outputs for name in output]
    assert {
        rule
        for rule in STAGES
        if any(map(STAGES[rule].directory.is_relative_to, output_directories))
    } == STORED_RULES
    expected_files = read_files("data") | read_files("results")
    for directory in output_directories:
        remove_path(directory)
    assert run_scoring_jobs() == ([f"Restored 6 artifacts from {STORE}."], [])
    assert read_files("data") | read_files("results") == expected_files
    assert (list_runs()["Bias"] / RECORD).stat().st_nlink == 2


def test_damaged_store_entry_is_not_restored(workspace):
    run = list_runs()["Bias"]
    shutil.rmtree(run)
    flip_byte(STORE / run / "weights.safetensors")
    assert run_scoring_jobs() == ([], ["train"])


def test_store_ignores_itself_in_git(workspace):
    Path(".gitignore").write_text("")
    workspace.run("git", "init")
    assert ".recproof" not in workspace.run("git", "status", "--porcelain").output


def test_dry_run_reports_damage_and_changes_nothing(workspace):
    runs = list_runs()
    truncate_file(runs["Bias"] / "weights.safetensors")
    shutil.rmtree(runs["Mean"])
    expected_files = read_files(".")
    damage_message, restore_message = repair_workspace(pytest.fail, is_dry_run=True)
    assert damage_message.startswith(f"{runs['Bias']} is damaged")
    assert "restore 1 artifacts" in restore_message
    assert read_files(".") == expected_files


def test_damaged_import_is_rebuilt_except_in_dry_run(current_workspace):
    rows = (f"u{index % 7},i{index % 11},{index % 5 + 1}\n" for index in range(77))
    Path("ratings.csv").write_text("user,item,rating\n" + "".join(rows))
    options = {"suite": "own", "data": {"shop": {"file": str(Path("ratings.csv").resolve())}}}
    directory = create_planner(**options).config.datasets["shop"].imported
    assert read_record(directory)["inputs"] == {"file": "ratings.csv"}
    truncate_file(directory / "interactions.parquet")
    (message,) = repair_workspace(pytest.fail, is_dry_run=True)
    assert message.startswith(f"{directory} is damaged")
    with pytest.raises(DamagedArtifactError):
        verify_artifact(directory)
    create_planner(**options)
    verify_artifact(directory)


def test_input_damaged_after_planning_is_not_trained_on(workspace):
    planner = create_planner(models={"bias": {"item_penalty": 100}})
    targets = list_scoring_jobs(planner)
    flip_byte(find_first("data/splits/*/*/train.parquet"))
    with pytest.raises(DamagedArtifactError, match=r"train\.parquet does not match its checksum"):
        build_missing(planner, targets)


def test_idle_run_hashes_no_artifact(workspace, monkeypatch):
    # A marker is trusted only if it is newer than the artifact's files.
    for marker in verification.CACHE.iterdir():
        os.utime(marker, (marker.stat().st_atime, marker.stat().st_mtime + 1))
    verified_directories = []
    monkeypatch.setattr(verification, "verify_artifact", verified_directories.append)
    assert run_scoring_jobs() == ([], [])
    assert verified_directories == []


def test_garbage_includes_store_entries_and_counts_hard_links_once(workspace):
    old_run = list_runs()["Bias"]
    workspace.set("models.bias.item_penalty", 100)
    run_scoring_jobs()
    sizes = compute_sizes(find_garbage())
    assert sizes[old_run] == sum(map(len, read_files(old_run).values()))
    assert sizes[STORE / old_run] == 0
    for directory in sizes:
        remove_path(directory)
    assert run_scoring_jobs() == ([], [])
    assert list_artifacts(STORE) == list_artifacts()
    assert not old_run.exists()


@pytest.mark.slow
def test_snakemake_rebuilds_damaged_artifacts_behind_finished_report(finished_workspace):
    shutil.rmtree(finished_workspace.root / STORE)
    expected_scores = finished_workspace.read_scores()
    paths = [
        *finished_workspace.root.glob("results/runs/*/bias/*/weights.safetensors"),
        *finished_workspace.root.glob("data/splits/*/*/train.parquet"),
    ]
    for path in paths:
        truncate_file(path)
    assert finished_workspace.run_snakemake().trained == ["bias"]
    for path in paths:
        verify_artifact(path.parent)
    assert finished_workspace.read_scores() == expected_scores


def test_damaged_manifest_error_does_not_advise_rerun_alone(tmp_path):
    (tmp_path / "manifest.json").write_text("{")
    with pytest.raises(DamagedArtifactError, match="Restore that file, or delete it"):
        read_record(tmp_path, "manifest.json")
