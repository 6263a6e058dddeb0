"""Finds the vector sets of a workspace or a saved model. Nothing is trained."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from recproof.comparison.winner import select_best_row
from recproof.core.artifacts import read_inputs, read_record
from recproof.core.errors import RecproofError, format_unknown_name
from recproof.core.git_ignore import is_workspace
from recproof.models.base import Recommender
from recproof.models.plugins import set_plugin_workspace
from recproof.models.registry import get_run_settings_class
from recproof.serving.publications import check_artifact_exists, find_published_runs
from recproof.serving.saved_model import (
    MODEL_RECORD,
    list_verified_artifacts,
    read_model_record,
    verify_saved_model,
)
from recproof.serving.vector_labels import (
    FIELD_KINDS,
    label_fields,
    list_pretrained_kinds,
    read_pretrained_set,
)
from recproof.serving.vector_set import KINDS, Neighbour, VectorSet

type ModelOpener = Callable[[Path], Recommender[Any] | None]


class _Source(NamedTuple):
    possible_kinds: tuple[str, ...]
    read_set: Callable[[], VectorSet | None]


class Vectors:
    """The vector sets of some runs. `vectors[name]` is one set, and iteration yields each set.

    A set is read at its first use.
    """

    def __init__(
        self, runs: Mapping[str, Path], open_model: ModelOpener, storage: object = None
    ) -> None:
        """`runs` has run directories by display name. `storage` lives as long as `self`."""
        self._storage = storage
        self._sources: dict[str, _Source] = {}
        listed: set[Path] = set()
        for display_name, run in runs.items():
            prefix = re.sub(r"\W+", "-", display_name.lower()).strip("-")
            name = self._get_unused_name(prefix)
            read_set = cache(partial(_read_model_set, name, run, open_model))
            self._sources[name] = _Source(FIELD_KINDS, read_set)
            for directory in read_inputs(run).values():
                if directory not in listed and (kinds := list_pretrained_kinds(directory)):
                    listed.add(directory)
                    name = self._get_unused_name(f"{prefix}/{directory.parent.name}")
                    read_set = cache(partial(read_pretrained_set, name, directory))
                    self._sources[name] = _Source(kinds, read_set)

    def _get_unused_name(self, name: str) -> str:
        names = (name, *(f"{name}-{n + 2}" for n in range(len(self._sources))))
        return next(name for name in names if name not in self._sources)

    def __iter__(self) -> Iterator[VectorSet]:
        return filter(None, (source.read_set() for source in self._sources.values()))

    def __getitem__(self, name: str) -> VectorSet:
        if name.lower() not in self._sources:
            raise RecproofError(format_unknown_name("vector set", name, self._sources))
        if vector_set := self._sources[name.lower()].read_set():
            return vector_set
        raise RecproofError(f"the model {name} has no user or item vectors")

    def select_set(self, *kinds: str) -> VectorSet:
        """Return the first set that has vectors of all `kinds`."""
        for kind in set(kinds) - set(KINDS):
            raise RecproofError(format_unknown_name("kind", kind, KINDS))
        message = f"no vector set has {' and '.join(dict.fromkeys(kinds))} vectors"
        for source in self._sources.values():
            if set(kinds) <= set(source.possible_kinds) and (vector_set := source.read_set()):
                if not (missing := set(kinds) - set(vector_set.kinds)):
                    return vector_set
                message = vector_set.missing_kinds.get(missing.pop(), message)
        raise RecproofError(message)

    def find_neighbours(
        self, kind: str, label: str | int, k: int = 10, *, among: str | None = None
    ) -> list[Neighbour]:
        """Call `VectorSet.find_neighbours` on the first set that has `kind` and `among`."""
        return self.select_set(kind, among or kind).find_neighbours(kind, label, k, among=among)


def _read_model_set(name: str, run: Path, open_model: ModelOpener) -> VectorSet | None:
    if (model := open_model(run)) is None:
        return None
    from recproof.serving.scoring import MODEL_LOCK

    with MODEL_LOCK, model.configure_arithmetic():
        vectors = model.compute_vectors()
    blocks = label_fields(name, vectors, read_inputs(run)["split"])
    return VectorSet.from_rows(name, blocks) if blocks else None


def _open_model(workspace: Path | None, run: Path) -> Recommender[Any] | None:
    """Return None, without reading weights, if the model does not override `compute_vectors`."""
    from recproof.models.runs import Run
    from recproof.serving.loading import check_model_files, check_plugin_code

    check_plugin_code(run, workspace or Path())
    module = get_run_settings_class(read_record(run)).get_implementation_module()
    if import_module(module).Model.compute_vectors is Recommender.compute_vectors:
        return None
    if workspace:
        check_model_files(run, workspace)
    list_verified_artifacts(run)
    return Run.open(run).model


def load_vectors(
    path: str | PathLike[str],
    *,
    suite: str | None = None,
    study: str | None = None,
    dataset: str | None = None,
) -> Vectors:
    """Open the vectors of a saved model, or of each row's first seed in a workspace.

    Args:
        path: A directory that `Trained.save` wrote, or a workspace.
        suite: The suite, if the workspace has results for several.
        study: The study, if the workspace has results for several.
        dataset: The data set, if the workspace has results for several.

    Returns:
        The vector sets, starting with those of the best model on validation.

    Raises:
        RecproofError: No results or several results match, or a file is missing or damaged.
    """
    root = Path(path).absolute()
    if (root / MODEL_RECORD).exists() and not is_workspace(root):
        saved = read_model_record(root)
        verify_saved_model(root, saved)
        return Vectors({saved["name"]: root / saved["run"]}, partial(_open_model, None))
    set_plugin_workspace(root)
    published = find_published_runs(root, suite, study, dataset)
    runs = [run for run in published.runs if run.model]
    for run in runs:
        check_artifact_exists(root / run.run)
        check_artifact_exists(root / run.evaluation)
    best_row = select_best_row(root, runs, published.task) if runs else None
    directories: dict[str, Path] = {}
    for run in sorted(runs, key=lambda run: run.row != best_row):
        directories.setdefault(run.row, root / run.run)
    return Vectors(directories, partial(_open_model, root))
