"""Finds a trained model: a saved one, or a run that a workspace has published."""

import logging
from collections.abc import Collection
from functools import partial
from importlib import import_module
from inspect import getfile
from os import PathLike
from pathlib import Path

from recproof.comparison.freshness import is_run_stale
from recproof.comparison.study import is_tuned
from recproof.comparison.winner import select_best_row
from recproof.core.artifacts import read_record
from recproof.core.errors import RecproofError
from recproof.core.git_ignore import is_workspace
from recproof.data.custom.settings import Layout
from recproof.models import plugins
from recproof.models.registry import get_run_settings_class, is_bundled, list_model_modules
from recproof.models.runs import read_run_settings
from recproof.planning.model_files import compute_model_files_digest
from recproof.planning.source_digest import get_module_digest
from recproof.planning.study import CUSTOM_SUITE
from recproof.serving.owned_directory import OwnedDirectory
from recproof.serving.publications import (
    Published,
    check_artifact_exists,
    find_published_runs,
    matches_model,
)
from recproof.serving.refitting import ensure_list_model, ensure_refit, needs_list_model
from recproof.serving.release_1_digest import compute_release_1_digests
from recproof.serving.saved_model import (
    MODEL_RECORD,
    copy_saved_runs,
    list_verified_artifacts,
    read_model_record,
    verify_saved_model,
)
from recproof.serving.trained import Trained
from recproof.workflow.lock import lock_workspace
from recproof.workflow.private_files import exclude_private_files

logger = logging.getLogger(__name__)


def find_current_runs(
    root: Path,
    suite: str | None,
    study: str | None,
    dataset: str | None,
    models: Collection[str] = (),
) -> Published:
    """Find the published runs, after rerunning their study if its data files have changed."""
    plugins.set_plugin_workspace(root)
    published = find_published_runs(root, suite, study, dataset, models)
    exclude_private_files(root)
    if not _is_publication_stale(root, published):
        return published
    from recproof.workspace.launching import run_study

    suite, study, dataset = published.suite, published.study, published.dataset
    with lock_workspace(root) as lock:
        logger.warning(f"The data set {dataset} has changed. Rerunning {study}.")
        tuned_dataset = (
            dataset if suite == CUSTOM_SUITE and is_tuned(root, study, dataset) else None
        )
        # A failed row, such as stale predictions, does not invalidate the other rows' runs.
        run_study(root, suite, study, tuned_dataset, None, lock)
        published = find_published_runs(root, suite, study, dataset, models)
        if _is_publication_stale(root, published):
            raise RecproofError(f"{root}: {study} has no run on the present content of {dataset}")
    return published


def _is_publication_stale(root: Path, published: Published) -> bool:
    run_directory = root / published.runs[0].run
    check_artifact_exists(run_directory)
    return is_run_stale(root, run_directory, published.dataset, published.task)


def load(
    path: str | PathLike[str],
    model: str | None = None,
    *,
    suite: str | None = None,
    study: str | None = None,
    dataset: str | None = None,
    refit: bool = True,
) -> Trained:
    """Open a saved model, or a run that a workspace has published.

    A workspace's study is rerun first if its data files have changed.

    Args:
        path: A directory that `Trained.save` wrote, or a workspace.
        model: A model of the workspace. The default is the one with the best validation score.
        suite: The suite, if the workspace has results for several.
        study: The study, if the workspace has results for several.
        dataset: The data set, if the workspace has results for several.
        refit: Whether a workspace's model is refitted on all rows, once, at first use. If false,
            the run that was scored on the held-out rows is opened, without a list model.

    Returns:
        The trained model.

    Raises:
        RecproofError: No run or several runs match, a file is damaged, or the model is a plugin
            that was edited after training.
    """
    return open_best(Path(path), [model.lower()] if model else [], suite, study, dataset, refit)


def open_best(
    root: Path,
    models: Collection[str],
    suite: str | None,
    study: str | None,
    dataset: str | None,
    refit: bool = True,
) -> Trained:
    if (root / MODEL_RECORD).exists() and not is_workspace(root):
        return _open_saved_model(root)
    published = find_current_runs(root, suite, study, dataset, models)
    runs = [run for run in published.runs if run.model]
    named_runs = [run for run in runs if run.row.lower() in models]
    if not (
        candidates := named_runs
        or [run for run in runs if not models or matches_model(run, models)]
    ):
        known = ", ".join(dict.fromkeys(run.row for run in runs)) or "none"
        raise RecproofError(f"{root} has no trained {' or '.join(models)}. It has {known}.")
    for run in candidates:
        for directory in (run.run, run.evaluation):
            check_artifact_exists(root / directory)
    best_row = select_best_row(root, candidates, published.task)
    directory = root / next(run.run for run in candidates if run.row == best_row)
    check_plugin_code(directory, root)
    check_model_files(directory, root)
    if not refit:
        return Trained(directory, best_row)
    list_verified_artifacts(directory)
    root, directory = root.absolute(), directory.absolute()
    find_list_run = partial(ensure_list_model, root, directory)
    return Trained(
        ensure_refit(root, directory),
        best_row,
        find_list_run=find_list_run if needs_list_model(directory) else None,
    )


def _open_saved_model(directory: Path) -> Trained:
    """Open a private copy, so that replacing or deleting `directory` cannot affect the model."""
    saved = read_model_record(directory)
    verify_saved_model(directory, saved)
    runs = {key: saved[key] for key in ("run", "list_run") if key in saved}
    for artifact in list_verified_artifacts(directory / saved["run"]):
        check_plugin_code(artifact, Path())
    storage = OwnedDirectory()
    copy_saved_runs(directory, runs.values(), storage.path)
    find_list_run = partial(storage.path.joinpath, runs["list_run"]) if "list_run" in runs else None
    layout = Layout(**saved["layout"])
    trained = Trained(storage.path / saved["run"], saved["name"], layout, find_list_run, storage)
    trained.load_list_ranker()
    return trained


def check_model_files(run_directory: Path, root: Path) -> None:
    """Raise if a data file that the workspace's plugin reads has changed since training."""
    record = read_record(run_directory)
    if expected_digest := record.get("model_files"):
        name = record["settings"]["name"]
        settings = read_run_settings(record)
        if compute_model_files_digest(settings, root) != expected_digest:
            raise RecproofError(
                f"a data file of {name} has been edited since it was trained. Run `recproof run`."
            )


def check_plugin_code(directory: Path, workspace: Path) -> None:
    """Raise if the run's plugin has been edited since it was trained."""
    record = read_record(directory)
    if "code" in record:
        plugins.set_plugin_workspace(workspace)
        name = record["settings"]["name"]
        if is_bundled(name) or name not in list_model_modules():
            raise RecproofError(
                f"this model was trained with the plugin {name}, which is missing. Provide "
                f"{workspace / plugins.PLUGIN_DIRECTORY / name}.py, or install its package."
            )
        module = get_run_settings_class(record).get_implementation_module()
        if not module.startswith(plugins.__name__) or record["code"] == get_module_digest(module):
            return
        if record["code"] not in compute_release_1_digests(Path(getfile(import_module(module)))):
            raise RecproofError(f"{name} has been edited since it was trained. Train it again.")
