"""Reads and writes the `data` section of a workspace's `params.yaml`."""

import io
import os
from collections.abc import Callable, Collection, Mapping
from itertools import chain, count
from pathlib import Path

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from recproof.core.artifacts import write_atomically
from recproof.core.settings import validate_settings
from recproof.core.yaml_files import read_yaml
from recproof.data.custom.names import make_identifiers
from recproof.data.custom.settings import CustomData
from recproof.planning.config import PARAMS
from recproof.planning.params import Params
from recproof.planning.study import CUSTOM_SUITE


def get_relative_path(path: Path, root: Path) -> Path:
    """Return `path` relative to the resolved `root`, so that both can move together.

    Symbolic links keep their names, unless resolving the directory gives a shorter route.
    """
    path = path.expanduser()
    candidates = (
        Path(os.path.relpath(spelling, root))
        for spelling in (path, path.parent.resolve() / path.name)
    )
    return min(
        (relative for relative in candidates if (root / relative).resolve() == path.resolve()),
        key=lambda relative: relative.parts.count(".."),
    )


def map_paths(data: CustomData, convert: Callable[[Path], Path]) -> CustomData:
    paths = {role: convert(path) for role, path in data.get_paths().items()}
    files = {role: paths.pop(role) for role in data.files}
    return data.model_copy(update={**paths, "files": files})


def read_declarations(root: Path) -> dict[str, CustomData]:
    """Return each declared data set, with paths that are valid from the current directory."""
    path = root / PARAMS
    declared = read_yaml(path).get("data") if path.exists() else None
    params = validate_settings(Params, {"data": declared or {}}, str(path))
    return {name: map_paths(data, root.joinpath) for name, data in params.data.items()}


def has_same_file(first: CustomData, second: CustomData) -> bool:
    return first.get_paths()["file"].resolve() == second.get_paths()["file"].resolve()


def choose_dataset_name(
    root: Path,
    data: CustomData,
    declarations: Mapping[str, CustomData],
    used_names: Collection[str],
) -> str:
    """Name `data` after its file, without redefining another file's data set or `used_names`."""
    resolved_data = map_paths(data, Path.resolve)
    for name, declared in declarations.items():
        if map_paths(declared, Path.resolve) == resolved_data:
            return name
    (stem,) = make_identifiers([data.file.name.partition(".")[0]])
    if any(stem in read_yaml(path) for path in root.glob("workflow/datasets/*.yaml")):
        stem = f"own-{stem}"

    def is_available(name: str) -> bool:
        declared = declarations.get(name)
        if declared is None or not declared.file.exists():
            return True
        return has_same_file(declared, data) and name not in used_names

    return next(filter(is_available, chain([stem], (f"{stem}-{n}" for n in count(2)))))


def write_declarations(
    root: Path, declarations: Mapping[str, CustomData], is_default_suite: bool
) -> None:
    """Write `declarations` into `params.yaml`, whose other lines and comments stay."""
    editor, text = YAML(), io.StringIO()
    editor.width, editor.preserve_quotes = 200, True
    editor.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    params = editor.load(root / PARAMS) or {}
    params["data"] = params.get("data") or {}
    for name, data in declarations.items():
        relative_data = map_paths(data, lambda path: get_relative_path(path, root))
        values = relative_data.model_dump(mode="json", exclude_defaults=True)
        if params["data"].get(name) != values:
            # The workflow reads YAML 1.1, so its own library decides which strings need quotes.
            quoted_text = yaml.safe_dump(values, sort_keys=False, allow_unicode=True)
            params["data"][SingleQuotedScalarString(name)] = editor.load(quoted_text)
    if is_default_suite:
        params["suite"] = CUSTOM_SUITE
    editor.dump(params, text)
    with write_atomically(root / PARAMS) as temporary_path:
        temporary_path.write_text(text.getvalue(), encoding="utf-8")
