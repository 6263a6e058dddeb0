"""The workspace lock, which the operating system releases when its holder exits."""

import fcntl
import logging
import os
from pathlib import Path
from typing import IO

from recproof.core.artifacts import remove_path
from recproof.core.errors import RecproofError

logger = logging.getLogger(__name__)

LOCK = Path(".snakemake/recproof.lock")
_inherited_descriptor: int | None = None
# The temporary outputs that a killed job can leave.
_PARTIAL_OUTPUT_PATTERNS = ("data/*/*/.*.partial", "data/*/*/*/.*.partial", "results/**/.*.partial")


def inherit_lock(descriptor: int) -> None:
    """Share the lock that the parent command holds through `descriptor`."""
    global _inherited_descriptor
    _inherited_descriptor = descriptor


def lock_workspace(root: Path = Path(), *, wait: bool = False) -> IO[str]:
    """Acquire the lock, or inherit the parent command's. It is held while the file is open.

    If another process holds it, block with `wait`, and otherwise raise.
    """
    if _inherited_descriptor is not None:
        return os.fdopen(os.dup(_inherited_descriptor), "w")
    (root / LOCK).parent.mkdir(parents=True, exist_ok=True)
    file = (root / LOCK).open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        if wait:
            logger.warning(f"Waiting for another run to release {root / LOCK}.")
            fcntl.flock(file, fcntl.LOCK_EX)
            return file
        file.close()
        raise RecproofError(
            f"workspace {root.resolve()} is locked by another run ({LOCK}). "
            "Wait for it to end, or stop it."
        ) from None
    return file


def remove_partial_outputs() -> None:
    """Delete killed jobs' temporary outputs. The caller must hold the lock."""
    for path in [path for pattern in _PARTIAL_OUTPUT_PATTERNS for path in Path().glob(pattern)]:
        if not path.is_relative_to("data/crawling") and not path.is_relative_to("data/imported"):
            remove_path(path)
