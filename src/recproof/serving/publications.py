"""Finds the runs that a workspace has published, without training."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from recproof.comparison.study import get_study_path, list_compared_datasets
from recproof.core.artifacts import RECORD
from recproof.core.errors import RecproofError, format_unknown_name
from recproof.planning.study import CUSTOM_SUITE
from recproof.workflow.manifest import ManifestRun, read_all_manifests

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Published:
    """The runs of one study's main table, on one data set."""

    suite: str
    study: str
    dataset: str
    task: str
    runs: list[ManifestRun]


def check_artifact_exists(directory: Path) -> None:
    if not (directory / RECORD).exists():
        raise RecproofError(f"{directory} is missing. Run `dvc pull` or `recproof run` there.")


def find_published_runs(
    root: Path,
    suite: str | None,
    study: str | None,
    dataset: str | None,
    models: Collection[str] = (),
) -> Published:
    """Among several matches, prefer the custom-data suite, then those with one of `models`."""
    publications: dict[tuple[str, str, str], Published] = {}
    for directory, manifest in read_all_manifests(root):
        for run in (run for run in manifest.runs if run.is_main):
            key = (directory.parent.name, directory.name, run.dataset)
            publications.setdefault(key, Published(*key, manifest.task, [])).runs.append(run)
    if not publications:
        raise RecproofError(f"{root} holds no trained model. Make some with `recproof compare`.")
    keys, options = list(publications), {"suite": suite, "study": study, "dataset": dataset}
    for index, (option, value) in enumerate(options.items()):
        if value is not None and value not in (known := {key[index] for key in keys}):
            raise RecproofError(f"{root}: {format_unknown_name(option, value, known)}")
        keys = [key for key in keys if value in (None, key[index])]
    keys = [key for key in keys if key[0] == CUSTOM_SUITE] or keys
    keys = [
        key for key in keys if any(matches_model(run, models) for run in publications[key].runs)
    ] or keys
    if len(keys) > 1 and {key[:2] for key in keys} == {(CUSTOM_SUITE, keys[0][1])}:
        for name in reversed(list_compared_datasets(get_study_path(root, keys[0][1]))):
            if (key := (CUSTOM_SUITE, keys[0][1], name)) in keys:
                logger.warning(f"Using {name}, the last data set compared (see --dataset).")
                return publications[key]
    for index, option in enumerate(options):
        if len(choices := sorted({key[index] for key in keys})) > 1:
            raise RecproofError(
                f"{root} has several results. Give --{option} {' or '.join(choices)}."
            )
    return publications[keys[0]]


def matches_model(run: ManifestRun, models: Collection[str]) -> bool:
    return bool({run.row.lower(), run.model} & set(models))
