"""Locations and checksums of raw files."""

import os
from pathlib import Path

from recproof.core.errors import RecproofError

RAW = Path("data/raw")
SNAPSHOT = "crawl.jsonl.gz"
MIRROR_VARIABLE = "RECPROOF_MIRROR"


def find_in_mirrors(dataset: str, name: str) -> Path | None:
    directories = filter(None, os.environ.get(MIRROR_VARIABLE, "").split(os.pathsep))
    candidates = (Path(directory).expanduser() / dataset / name for directory in directories)
    return next((path for path in candidates if path.is_file()), None)


def check_checksum(origin: object, actual: str, expected: str | None) -> None:
    if expected and actual != expected:
        raise RecproofError(
            f"{origin}: wrong checksum. Its SHA-256 is {actual}, and the data set pins {expected}. "
            "Replace the file or, if it changed on purpose, its `sha256` in workflow/datasets."
        )


def check_not_in_dvc(snapshot: Path) -> None:
    """Raise if DVC tracks the missing `snapshot`, so that it is pulled, not crawled again."""
    if any(Path(f"{path}.dvc").exists() for path in (snapshot, snapshot.parent)):
        raise RecproofError(
            f"{snapshot} is missing, but DVC versions it. Run `dvc pull`, or crawl anew with "
            "`recproof crawl --again`."
        )
