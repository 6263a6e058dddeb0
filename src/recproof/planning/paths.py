"""Formats paths for records and reports, which are shared and must hold no absolute path."""

from pathlib import Path


def describe_path(path: Path, root: Path = Path()) -> Path:
    """Return `path` relative to the workspace `root`, or only its name if it is outside."""
    for base in (root, root.resolve()):
        if path.is_relative_to(base):
            return path.relative_to(base)
    return Path(path.name)
