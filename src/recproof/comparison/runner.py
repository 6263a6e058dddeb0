"""Runs a comparison, from the user's files to its table."""

import logging
import shutil
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from recproof.comparison.declarations import (
    choose_dataset_name,
    get_relative_path,
    has_same_file,
    read_declarations,
    write_declarations,
)
from recproof.comparison.repeats import includes_repeats
from recproof.comparison.study import (
    Comparison,
    check_is_unedited,
    get_study_path,
    list_compared_datasets,
    write_study,
)
from recproof.comparison.winner import describe_winner
from recproof.core.errors import RecproofError
from recproof.core.git_ignore import exclude_from_git, is_workspace
from recproof.core.settings import validate_settings
from recproof.core.yaml_files import read_yaml
from recproof.data.custom.settings import CustomData
from recproof.data.settings import Dataset
from recproof.data.splitting.settings import Splitting
from recproof.models import plugins
from recproof.planning.custom_data import adopt_data, read_imported_dataset
from recproof.planning.study import CUSTOM_SUITE, Study
from recproof.tasks.registry import get_task_spec
from recproof.workflow.job_runner import run_job
from recproof.workflow.lock import lock_workspace
from recproof.workflow.manifest import MANIFEST, RESULTS
from recproof.workflow.private_files import exclude_private_files
from recproof.workspace.creation import check_no_conflicts, create_workspace
from recproof.workspace.launching import run_study

logger = logging.getLogger(__name__)


class ComparisonResult(NamedTuple):
    status: int
    # The Markdown table and the sentence on the winner. Both are empty if nothing was published.
    table: str = ""
    conclusion: str = ""


def run_comparison(
    data: CustomData, comparison: Comparison, output_directory: Path, cores: int | None
) -> ComparisonResult:
    root = output_directory.expanduser().resolve()
    plugins.set_plugin_workspace(root)
    # This also rejects an unknown task before the data is read.
    if not get_task_spec(comparison.task).accepts_list_models and comparison.repeat_items:
        raise RecproofError(f"--repeat-items does not apply to the {comparison.name} task")
    is_new = not is_workspace(root)
    with TemporaryDirectory() as temporary_directory:
        if is_new:
            # Create no directory until the data and the models have been validated.
            check_no_conflicts(root, with_papers=False)
            name = choose_dataset_name(root, data, {}, ())
            dataset = _import_dataset(name, data, comparison, Path(temporary_directory))
            _build_study(root, comparison, name, {name: dataset})
        with lock_workspace(root) as lock:
            if is_new:
                create_workspace(root, with_papers=False)
                shutil.copytree(temporary_directory, root, dirs_exist_ok=True)
            name = _write_settings(root, data, comparison, is_default_suite=is_new)
            manifest = root / RESULTS / CUSTOM_SUITE / comparison.name / MANIFEST
            old_mtime = manifest.exists() and manifest.stat().st_mtime_ns
            tuned_dataset = name if comparison.trials else None
            status = run_study(root, CUSTOM_SUITE, comparison.name, tuned_dataset, cores, lock)
            if not manifest.exists() or (status and manifest.stat().st_mtime_ns == old_mtime):
                return ComparisonResult(status)
            table = (manifest.parents[1] / "comparison.md").read_text(encoding="utf-8")
            return ComparisonResult(status, table, describe_winner(root, manifest.parents[1], name))


def _import_dataset(name: str, data: CustomData, comparison: Comparison, root: Path) -> Dataset:
    dataset = read_imported_dataset(adopt_data(name, data, run_job, root))
    if reason := comparison.spec.get_unsupported_reason(dataset):
        raise RecproofError(f"{data.file} cannot serve the {comparison.name} task: {reason}")
    return dataset


def _build_study(
    root: Path,
    comparison: Comparison,
    name: str,
    datasets: Mapping[str, Dataset],
    datasets_with_repeats: Collection[str] = (),
) -> dict[str, Any]:
    study_path = get_study_path(root, comparison.name)
    check_is_unedited(study_path)
    old_trials = read_yaml(study_path).get("trials") if study_path.exists() else None
    predictions = {
        label: str(get_relative_path(Path(file), root))
        for label, file in comparison.predictions.items()
    }
    comparison = replace(
        comparison, predictions=predictions, trials=comparison.trials or old_trials
    )
    study = comparison.build_study(name, datasets, datasets_with_repeats)
    common_fields = {key: value for key, value in study.items() if key != "suites"}
    validate_settings(Study, common_fields | {"datasets": list(datasets)}, "the comparison")
    return study


def _write_settings(
    root: Path, data: CustomData, comparison: Comparison, is_default_suite: bool
) -> str:
    """Add `data` to `params.yaml` and to the task's study, and return its data set's name."""
    exclude_from_git(path for path in data.get_paths().values() if path.exists())
    study_path, declarations = get_study_path(root, comparison.name), read_declarations(root)
    other_studies = set(study_path.parent.glob("*.yaml")) - {study_path}
    used_names = {name for path in other_studies for name in list_compared_datasets(path)}
    name = choose_dataset_name(root, data, declarations, used_names)
    dataset = _import_dataset(name, data, comparison, root)
    if reason := dataset.refused.get("triples"):
        logger.warning(f"Skipping the models that read the graph: {reason}")
    retained = _select_retained_data(study_path, name, data, declarations)
    datasets = {
        key: read_imported_dataset(adopt_data(key, value, run_job, root))
        for key, value in retained.items()
    }
    datasets[name] = dataset
    splitting = validate_settings(Splitting, comparison.protocol, "the comparison")
    datasets_with_repeats = [
        key
        for key, value in datasets.items()
        if not comparison.models and includes_repeats(root, key, value, comparison.spec, splitting)
    ]
    study = _build_study(root, comparison, name, datasets, datasets_with_repeats)
    # Rewriting the other comparisons' declarations makes release 1's absolute paths relative.
    used = {key: value for key, value in declarations.items() if key in used_names}
    write_declarations(root, used | retained | {name: data}, is_default_suite)
    write_study(study_path, study)
    exclude_private_files(root)
    return name


def _select_retained_data(
    study_path: Path, name: str, data: CustomData, declarations: Mapping[str, CustomData]
) -> dict[str, CustomData]:
    """Return the study's earlier data sets, except those that `data` replaces or that are gone."""
    retained = {}
    for old_name in list_compared_datasets(study_path):
        old_data = declarations.get(old_name)
        if old_data is None or old_name == name or has_same_file(old_data, data):
            continue
        if missing_paths := [path for path in old_data.get_paths().values() if not path.exists()]:
            logger.warning(f"Skipping {old_name}: {missing_paths[0]} is missing.")
        else:
            retained[old_name] = old_data
    return retained
