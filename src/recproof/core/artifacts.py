"""Jobs and their artifact directories, which are written atomically."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from recproof.core.errors import RecproofError
from recproof.core.settings import Settings

FORMAT_VERSION = 1
RECORD = "artifact.json"
RECORD_CHECKSUM = "record_sha256"
CHECKPOINTS = Path("results/checkpoints")

Metadata = dict[str, Any]


class DamagedArtifactError(RecproofError):
    """An artifact's content differs from what its job wrote."""

    def __init__(self, directory: Path, reason: str, record_name: str = RECORD) -> None:
        super().__init__(directory, reason, record_name)
        self.directory = directory
        self.summary = f"{directory} is damaged: {reason}."
        # A run repairs artifacts, but not a manifest or a saved model's record.
        self.remedy = (
            "Rebuild it with `recproof run`, or replace it with an intact copy."
            if record_name == RECORD
            else "Restore that file, or delete it and repeat the command that wrote it."
        )

    def __str__(self) -> str:
        return f"{self.summary} {self.remedy}"


class ArtifactRecord(BaseModel, extra="allow"):
    """The content of `artifact.json`. Each stage adds its results as extra keys."""

    format: int = FORMAT_VERSION
    folder: Path
    """The artifact's directory. Like `inputs`, it is relative to the workspace."""
    settings: Metadata
    inputs: dict[str, Path]
    threads: int = 1
    versions: dict[str, str] = {}
    script_versions: dict[str, str] | None = None
    """The libraries of a script that runs in a separate environment."""
    code: str | None = None
    """The digest of a plugin model's module."""
    model_files: str | None = None
    """The digest of a plugin model's data files."""
    file_sha256: dict[str, str] | None = None
    """Absent from release 1's records, as is `record_sha256`."""
    record_sha256: str | None = None


@dataclass(frozen=True)
class Job[S: Settings]:
    """One call of a stage. The name of `directory` is its key."""

    rule: str
    directory: Path
    settings: S
    inputs: dict[str, Path] = field(default_factory=dict)
    dependencies: tuple[Path, ...] = ()
    modules: tuple[str, ...] = ()
    source: str = ""
    threads: int = 1
    device: str = "cpu"
    # The workspace.
    root: Path = Path()
    # Of the data files that a workspace's model can read.
    model_files_digest: str = ""

    @property
    def record(self) -> Path:
        return self.directory / RECORD

    @property
    def checkpoints(self) -> Path:
        """The directory of resumable state, outside `directory`, which Snakemake clears."""
        return self.root / CHECKPOINTS / self.directory.name


def remove_path(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        # Delete the record first, so that a partly deleted artifact counts as missing.
        (path / RECORD).unlink(missing_ok=True)
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def write_atomically(target: Path) -> Iterator[Path]:
    """Yield a temporary path beside `target`, and rename it to `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = target.with_name(f".{target.name}.{os.getpid()}.partial")
    remove_path(temporary_path)
    try:
        yield temporary_path
        if target.is_dir():
            remove_path(target)
        temporary_path.replace(target)
    finally:
        remove_path(temporary_path)


def compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=1, default=str) + "\n", encoding="utf-8")


def write_record(path: Path, metadata: Metadata) -> None:
    write_json(path, {"format": FORMAT_VERSION, **metadata})


def compute_record_checksum(record: Metadata) -> str:
    content = {key: value for key, value in record.items() if key != RECORD_CHECKSUM}
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def read_record(directory: Path, name: str = RECORD) -> Metadata:
    path = directory / name
    try:
        record: Metadata = json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise DamagedArtifactError(directory, f"{name} is not valid JSON ({error})", name) from None
    if not (isinstance(record, dict) and isinstance(record.get("format"), int)):
        raise DamagedArtifactError(directory, f"{name} has no format number", name)
    check_format(record["format"], path)
    if RECORD_CHECKSUM in record and record[RECORD_CHECKSUM] != compute_record_checksum(record):
        raise DamagedArtifactError(directory, f"{name} does not match its checksum")
    return record


def read_typed_record[R: BaseModel](
    record_class: type[R], directory: Path, name: str = RECORD
) -> R:
    try:
        return record_class.model_validate(read_record(directory, name))
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise DamagedArtifactError(directory, f"{name} has no valid '{key}'", name) from None


def read_inputs(directory: Path) -> dict[str, Path]:
    """Return an artifact's input paths, resolved against its workspace's current location."""
    record = read_record(directory)
    root = directory.parents[len(Path(record["folder"]).parts) - 1]
    return {role: root / path for role, path in record["inputs"].items()}


def check_format(version: int, path: object) -> None:
    if version > FORMAT_VERSION:
        raise RecproofError(
            f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade recproof."
        )
