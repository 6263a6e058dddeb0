"""Digests the data files that a workspace's model can read, so that an edit changes its key."""

import ast
import glob
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from recproof.core.artifacts import CHECKPOINTS
from recproof.data.raw_files import RAW
from recproof.models import plugins
from recproof.models.settings import ModelSettings
from recproof.planning.hashes import compute_content_hash
from recproof.planning.jobs import STAGES
from recproof.planning.source_digest import analyze_source

# A run writes under these, so hashing one of them whole would change the key on every run.
_OUTPUT_DIRECTORIES = (
    *(stage.directory for stage in STAGES.values() if stage.directory != RAW),
    CHECKPOINTS.parent,
    Path("logs"),
    Path("workflow/tuned"),
)
# A replacement field of str.format or of the % operator, or a glob's wildcard.
_PLACEHOLDER = re.compile(r"(?:\{[^{}]*\}|%\d*[sd]|\*)+")


def compute_model_files_digest(settings: ModelSettings, root: Path = Path()) -> str:
    """Digest the files under `workflow/models`, and those that the source or `settings` name.

    Return "" if there are none, or if the model is not a workspace plugin.
    """
    if not settings.get_implementation_module().startswith(f"{plugins.__name__}."):
        return ""
    models_directory = Path(plugins.__path__[0])
    source_paths = [
        path
        for path in analyze_source((settings.get_implementation_module(),)).paths
        if path.is_relative_to(models_directory)
    ]
    strings = set(_iterate_strings(settings.model_dump(mode="json")))
    for path in source_paths:
        strings.update(_iterate_string_literals(path))
    workspace = root.resolve()
    base_directories = {workspace, models_directory.parent, *(p.parent for p in source_paths)}
    paths = {
        *_list_data_files(models_directory),
        *_find_named_files(strings, base_directories, workspace),
    }
    # Without directories, so that a moved workspace keeps its keys.
    hashes = [
        (path.name, compute_content_hash(path, root))
        for path in sorted(paths)
        if path.suffix != ".py"
    ]
    return hashlib.sha256(repr(hashes).encode()).hexdigest() if hashes else ""


def _iterate_string_literals(source_path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(source_path.read_bytes(), source_path)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.JoinedStr):
            yield "".join(str(v.value) if isinstance(v, ast.Constant) else "*" for v in node.values)


def _iterate_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for element in value.values() if isinstance(value, dict) else value:
            yield from _iterate_strings(element)


def _list_data_files(directory: Path) -> Iterator[Path]:
    """Yield the files under `directory`, except hidden files, editor backups and bytecode."""
    for path in directory.rglob("*", recurse_symlinks=True):
        names = path.relative_to(directory).parts
        is_ignored = any(n.startswith(".") or n.endswith("~") or n == "__pycache__" for n in names)
        if not is_ignored and path.is_file():
            yield path


def _find_named_files(
    strings: Iterable[str], base_directories: set[Path], workspace: Path
) -> Iterator[Path]:
    """Resolve `strings` against the base directories, and against each directory that they name."""
    # os.path leaves an unknown `~user` as it is, where pathlib raises.
    names = {os.path.expanduser(string) for string in strings if "\0" not in string}  # noqa: PTH111
    # The suffix in f"{directory}/prices.csv" is relative.
    names |= {name.lstrip("/") for name in names}
    # Only a template with a file extension is specific enough to be a glob pattern.
    patterns = {
        _PLACEHOLDER.sub("*", name)
        for name in names
        if _PLACEHOLDER.search(name) and re.search(r"\.\w+$", name) and not name.startswith("/*")
    }
    # Joining ".." or "/" repeatedly would reach directories that the model does not name.
    repeatable_names = {name for name in names if ".." not in Path(name).parts and name.strip("/.")}
    pending = [(directory, names) for directory in base_directories]
    visited = set[Path]()
    while pending:
        directory, candidates = pending.pop()
        for pattern in patterns if directory.is_relative_to(workspace) else ():
            # Unlike Path.glob, it accepts absolute patterns and skips hidden files.
            matches = (directory / m for m in glob.iglob(pattern, root_dir=directory))  # noqa: PTH207
            yield from (m for m in matches if m.is_file() and not _is_output(m, workspace))
        for name in candidates:
            path = Path(os.path.normpath(directory / name))
            if path.is_file():
                yield path
            elif path.is_dir() and path.resolve() not in visited:
                visited.add(path.resolve())
                pending.append((path, repeatable_names))
                if _is_input_directory(path, workspace):
                    yield from _list_data_files(path)


def _is_output(path: Path, workspace: Path) -> bool:
    return any(path.is_relative_to(workspace / directory) for directory in _OUTPUT_DIRECTORIES)


def _is_input_directory(directory: Path, workspace: Path) -> bool:
    if not directory.is_relative_to(workspace) or _is_output(directory, workspace):
        return False
    path = directory.relative_to(workspace)
    contains_outputs = any(output.is_relative_to(path) for output in (RAW, *_OUTPUT_DIRECTORIES))
    return not (contains_outputs or path.parts[0].startswith("."))
