"""Keeps finished artifacts outside DVC's outputs, from which DVC deletes unrecorded files."""

import shutil
from pathlib import Path

from recproof.core.artifacts import RECORD, read_inputs, write_atomically
from recproof.core.git_ignore import create_ignored_directory
from recproof.planning.jobs import KEY_LENGTH, STAGES

STORE = Path(".recproof/store")
KEY_PATTERN = "[0-9a-f]" * KEY_LENGTH
# The stages whose directories are outputs in dvc.yaml.
STORED_RULES = STAGES.keys() - {"generate", "adopt"}


def list_artifacts(root: Path = Path()) -> set[Path]:
    """Return the derived artifact directories under `root`, relative to it."""
    return {
        path.relative_to(root)
        for rule, stage in STAGES.items()
        if rule != "generate"
        for path in (root / stage.directory).glob(f"{'*/' * stage.name_depth}{KEY_PATTERN}")
    }


def store_artifact(directory: Path, root: Path = Path()) -> None:
    create_ignored_directory(root / STORE)
    _link_directory(directory, _get_stored_path(directory, root))


def restore_artifact(directory: Path, root: Path = Path()) -> None:
    _link_directory(_get_stored_path(directory, root), directory)


def restore_missing_inputs(directory: Path, root: Path) -> None:
    """Restore each transitive input of the artifact `directory` that only the store holds."""
    for path in read_inputs(directory).values():
        if not (path / RECORD).exists() and (_get_stored_path(path, root) / RECORD).exists():
            restore_artifact(path, root)
        if (path / RECORD).exists():
            restore_missing_inputs(path, root)


def _get_stored_path(directory: Path, root: Path) -> Path:
    return root / STORE / directory.relative_to(root)


def _link_directory(source: Path, destination: Path) -> None:
    with write_atomically(destination) as temporary_path:
        shutil.copytree(source, temporary_path, copy_function=_link_file)


def _link_file(source: str, destination: str) -> None:
    try:
        Path(destination).hardlink_to(source)
    except OSError:
        # The paths are on different file systems, or on one without hard links.
        shutil.copy2(source, destination)
