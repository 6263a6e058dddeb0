"""Finds the runs that serving built on demand, which no manifest lists."""

from collections.abc import Iterator
from pathlib import Path

from recproof.core.artifacts import RECORD, read_record
from recproof.planning.jobs import STAGES
from recproof.workflow.store import KEY_PATTERN

# The input role that names the held-out run or split for which a run serves.
SERVES = "serves"


def list_serving_runs(root: Path, dataset: str = "*") -> Iterator[tuple[Path, Path]]:
    """Yield each serving run's directory and its `SERVES` input, relative to `root`."""
    pattern = f"{dataset}/*/{KEY_PATTERN}/{RECORD}"
    for path in sorted((root / STAGES["train"].directory).glob(pattern)):
        # The substring test avoids parsing the other records, which may be damaged.
        if f'"{SERVES}":'.encode() in path.read_bytes() and (
            served := read_record(path.parent)["inputs"].get(SERVES)
        ):
            yield path.parent.relative_to(root), Path(served)


def find_serving_run(root: Path, served: Path) -> Path | None:
    """Return the run that serves for the artifact `served`, a path relative to `root`."""
    runs = list_serving_runs(root, dataset=served.parts[2])
    return next((root / directory for directory, path in runs if path == served), None)
