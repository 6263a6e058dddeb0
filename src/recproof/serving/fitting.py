"""Trains one model on DataFrames, with the workflow's own jobs and without Snakemake."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from recproof.comparison.model_selection import (
    DEFAULT_TASK,
    list_default_models,
    resolve_for_dataset,
)
from recproof.core.artifacts import RECORD, read_record, write_record
from recproof.core.errors import RecproofError
from recproof.core.git_ignore import exclude_from_git
from recproof.core.settings import validate_settings
from recproof.data.custom.settings import CustomData, Layout
from recproof.data.splitting.repeats import read_repeat_rule
from recproof.data.splitting.settings import RepeatMode, SplitSettings, Splitting
from recproof.models.plugins import PLUGIN_DIRECTORY, set_plugin_workspace
from recproof.models.registry import (
    get_display_name,
    get_settings_class,
    list_model_modules,
)
from recproof.planning.custom_data import read_imported_dataset
from recproof.planning.graph import Graph
from recproof.planning.raw import find_raw_files
from recproof.planning.runs import RunPlanner
from recproof.serving.owned_directory import OwnedDirectory
from recproof.serving.refitting import Refitter, needs_list_model
from recproof.serving.trained import Trained
from recproof.stages.adopt import adopt_sources
from recproof.tasks.registry import get_task_spec

type Table = pd.DataFrame | str | PathLike[str]


def fit(
    rows: Table,
    model: str | None = None,
    *,
    settings: Mapping[str, Any] = {},
    items: Table | None = None,
    triples: Table | None = None,
    seed: int = 0,
    device: str = "auto",
    repeat_items: RepeatMode | None = None,
    **layout: Any,
) -> Trained:
    """Find a model's best epoch count on a validation set, and then train it on all rows.

    Args:
        rows: The interactions, as a DataFrame or a file path.
        model: A model's name, as listed by `recproof models`. By default, the list model and
            settings that are best on validation, among those that `recproof compare` tries.
        settings: Overrides of the model's default settings. A cheap model selects those of its main
            settings that are not given on validation.
        items: The items' titles and attributes.
        triples: A knowledge graph's triples.
        seed: The seed of the split and of training.
        device: `auto`, `cpu` or a torch device such as `cuda`.
        repeat_items: Whether lists include a user's earlier items: `auto`, `include` or `exclude`.
        **layout: The command line's data options as keywords, such as `user="customer"`.

    Returns:
        The trained model.

    Raises:
        RecproofError: The data or a setting is invalid, or the data lacks an input of the model.
    """
    if model is None and settings:
        raise RecproofError("fit: `settings` needs `model`")
    name = model and model.lower()
    if name and ((PLUGIN_DIRECTORY / f"{name}.py").exists() or name not in list_model_modules()):
        # The name can be a plugin of the workspace in the working directory.
        set_plugin_workspace(Path())
    task = get_task_spec(DEFAULT_TASK if name is None else get_settings_class(name, "model").task)
    inputs = {"file": rows, "items": items, "triples": triples}
    sources = {
        role: source if isinstance(source, pd.DataFrame) else Path(source).expanduser()
        for role, source in inputs.items()
        if source is not None
    }
    file = sources["file"] if isinstance(sources["file"], Path) else Path("rows")
    data = validate_settings(CustomData, {"file": file, **layout}, "fit")
    sources = data.get_paths() | sources
    exclude_from_git(path for path in sources.values() if isinstance(path, Path) and path.exists())
    with ExitStack() as cleanup:
        storage = OwnedDirectory()
        root = storage.path
        cleanup.callback(storage.remove)
        (directory := root / "imported").mkdir()
        write_record(directory / RECORD, adopt_sources(data, sources, directory))
        dataset = read_imported_dataset(directory)
        if reason := task.get_unsupported_reason(dataset):
            subject = get_display_name(name) if name else f"the {task.display_name} task"
            raise RecproofError(f"the data cannot serve {subject}: {reason}")

        graph, raw = Graph(root, device=device), find_raw_files("own", dataset)
        cleaned = graph.plan_clean("own", task.get_cleaning_settings(dataset), raw.inputs)
        overrides = {"test": 0} | ({"repeats": repeat_items} if repeat_items else {})
        splitting = validate_settings(Splitting, {**task.default_split, **overrides}, "fit")
        split = graph.plan_split(cleaned, SplitSettings(splitting=splitting, seed=seed))
        # The rows of a `test` file stay held out, so that the caller can still score them.
        refitter = Refitter(graph, merged=("validation",))
        if name:
            resolved = resolve_for_dataset(name, dataset, dict(settings))
            planner = RunPlanner(graph, split, has_quick_search=True)
            run = refitter.build_run(planner.plan_run(resolved, seed))
        else:
            has_repeats = read_repeat_rule(refitter.build_run(split)).includes_repeats
            names = list_default_models(task.name, dataset, has_repeats)
            limits = {name: dict(get_settings_class(name).quick_limits) for name in names}
            models = [resolve_for_dataset(name, dataset, limits[name]) for name in names]
            run = refitter.select_run(models, split)
        refit_directory = refitter.build_refit(run)
        table_layout = Layout(**{key: getattr(data, key) for key in Layout.model_fields})
        find_list_run = partial(refitter.build_list_model, run)
        trained = Trained(
            refit_directory,
            get_display_name(read_record(run)["settings"]["name"]),
            table_layout if data.read_as == "table" else None,
            find_list_run if needs_list_model(run) else None,
            storage,
        )
        cleanup.pop_all()
    return trained
