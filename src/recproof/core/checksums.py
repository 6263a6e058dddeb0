"""Adds checksums to an artifact's record, and verifies the artifact against them."""

from pathlib import Path

from recproof.core.artifacts import (
    RECORD,
    RECORD_CHECKSUM,
    DamagedArtifactError,
    compute_record_checksum,
    compute_sha256,
    read_record,
    write_json,
)

FILE_CHECKSUMS = "file_sha256"
# Release 1 wrote no checksums, so its records are recognised by these keys.
_REQUIRED_KEYS = {"folder", "settings", "inputs"}


def add_checksums(directory: Path) -> None:
    """Store the SHA-256 of each file, and of the record itself, in the artifact's record."""
    record = read_record(directory)
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    record[FILE_CHECKSUMS] = {
        path.relative_to(directory).as_posix(): compute_sha256(path)
        for path in paths
        if path != directory / RECORD
    }
    write_json(directory / RECORD, record | {RECORD_CHECKSUM: compute_record_checksum(record)})


def verify_artifact(directory: Path) -> None:
    """Raise DamagedArtifactError if a file, or the record, is missing or has been modified."""
    if not (directory / RECORD).is_file():
        raise DamagedArtifactError(directory, f"{RECORD} is missing")
    record = read_record(directory)
    if not record.keys() >= _REQUIRED_KEYS or (
        (FILE_CHECKSUMS in record) != (RECORD_CHECKSUM in record)
    ):
        raise DamagedArtifactError(directory, f"{RECORD} lacks required keys")
    for name, expected_checksum in record.get(FILE_CHECKSUMS, {}).items():
        if not (directory / name).is_file():
            raise DamagedArtifactError(directory, f"{name} is missing")
        if compute_sha256(directory / name) != expected_checksum:
            raise DamagedArtifactError(directory, f"{name} does not match its checksum")
