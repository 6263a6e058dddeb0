"""Verifies artifacts, and skips those whose files are unchanged since their last verification."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from recproof.core.artifacts import DamagedArtifactError
from recproof.core.checksums import verify_artifact

CACHE = Path(".snakemake/verified")


def find_damage(
    directory: Path, root: Path = Path(), *, update_cache: bool = True
) -> DamagedArtifactError | None:
    """Return the error of `verify_artifact`, or None if the artifact is intact."""
    signature, newest_ctime = _compute_signature(directory)
    marker = root / CACHE / hashlib.sha256(os.fsencode(directory)).hexdigest()
    with suppress(FileNotFoundError):
        # A write within the clock tick of the verification would leave the signature unchanged.
        if marker.stat().st_mtime_ns > newest_ctime and marker.read_bytes() == signature:
            return None
    try:
        verify_artifact(directory)
    except DamagedArtifactError as error:
        return error
    if update_cache:
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.write_bytes(signature)
    return None


def _compute_signature(directory: Path) -> tuple[bytes, int]:
    """Digest the files' metadata. It includes ctime, which unlike mtime no program can set."""
    file_statuses = []
    for parent, _, names in directory.walk():
        for name in names:
            with suppress(FileNotFoundError):
                status = (parent / name).stat()
                file_statuses.append((status.st_ctime_ns, status.st_ino, status.st_size, name))
    newest_ctime = max(file_statuses)[0] if file_statuses else 0
    return hashlib.sha256(repr(sorted(file_statuses)).encode()).digest(), newest_ctime
