"""Splits and runs are keyed by the cleaned table's content, and by no reporting code."""

from pathlib import Path

import pytest
from in_process import list_runs, run_scoring_jobs
from workspaces import RAW

from recproof.core.artifacts import read_inputs
from recproof.core.checksums import verify_artifact
from recproof.models.registry import get_settings_class, is_bundled, list_model_modules
from recproof.planning.source_digest import analyze_source
from recproof.tasks.registry import get_task_module
from recproof.workflow.garbage_collection import find_garbage

NON_TRAINING_PATTERNS = (
    "data/readers/*",
    "data/io/*",
    "data/cleaning/*",
    "reporting/*",
    "tasks/*/spec.py",
    "tasks/*/evaluation.py",
    "evaluation/*metrics.py",
)


def test_raw_edit_with_equal_table_only_cleans_and_relinks_split(current_workspace):
    run_scoring_jobs()
    runs, (old_directory,) = list_runs(), Path().glob("data/clean/mine/*")
    current_workspace.edit(RAW, "{", "{ ")
    assert run_scoring_jobs() == ([], ["clean"])
    assert list_runs() == runs
    split_directory = read_inputs(runs["Bias"])["split"]
    verify_artifact(split_directory)
    assert read_inputs(split_directory)["clean"] != old_directory
    assert old_directory in find_garbage()


@pytest.mark.parametrize("stage", ["train", "search"])
def test_training_keys_cover_no_parser_caption_or_reported_metric(stage):
    modules = ["recproof.stages.split", f"recproof.stages.{stage}"]
    for settings_class in map(get_settings_class, filter(is_bundled, list_model_modules())):
        modules.append(settings_class.get_implementation_module())
        modules.append(get_task_module(settings_class.task, "runtime"))
    paths = analyze_source(tuple(modules)).paths
    assert [path for path in paths if any(map(path.match, NON_TRAINING_PATTERNS))] == []
