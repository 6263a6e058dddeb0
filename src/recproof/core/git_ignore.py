"""Keeps files with a user's data out of `git add -A`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

GITIGNORE = ".gitignore"


def is_workspace(directory: Path) -> bool:
    snakefile = directory / "Snakefile"
    return snakefile.is_file() and b"recproof" in snakefile.read_bytes()


def append_patterns(directory: Path, patterns: Iterable[str]) -> None:
    """Append the patterns that are missing from the `.gitignore` of `directory`."""
    path = directory / GITIGNORE
    content = path.read_bytes() if path.exists() else b""
    existing_lines = set(content.splitlines())
    lines = dict.fromkeys(map(os.fsencode, patterns))
    if missing_lines := [line + b"\n" for line in lines if line not in existing_lines]:
        separator = b"\n" if content and not content.endswith(b"\n") else b""
        with path.open("ab") as file:
            file.write(separator + b"".join(missing_lines))


def create_ignored_directory(directory: Path) -> None:
    """Create `directory` if needed, and ignore all of it in whichever repository it ends up."""
    directory.mkdir(parents=True, exist_ok=True)
    append_patterns(directory, ["*"])


def exclude_from_git(paths: Iterable[Path]) -> None:
    """List each path in the `.gitignore` of the workspace that contains it, if there is one.

    For a symbolic link, that applies to both the link and its target.
    """
    for path in map(Path.expanduser, paths):
        for location in dict.fromkeys([path.parent.resolve() / path.name, path.resolve()]):
            if root := next(filter(is_workspace, location.parents), None):
                append_patterns(root, [_format_pattern(location.relative_to(root))])


def _format_pattern(relative_path: Path) -> str:
    escaped = re.sub(r"[\\*?\[ ]", r"\\\g<0>", relative_path.as_posix())
    # A pattern cannot contain a line break, but the wildcard matches one.
    return "/" + re.sub(r"[\r\n]", "?", escaped)
