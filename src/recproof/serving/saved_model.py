"""The directory that `Trained.save` writes: a run, the artifacts that it reads, and checksums."""

import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from recproof.core.artifacts import Metadata, compute_sha256, read_inputs, read_record, write_record
from recproof.core.checksums import verify_artifact
from recproof.core.errors import RecproofError
from recproof.core.output_files import Recognizer, write_output_directory
from recproof.planning.jobs import KEY_LENGTH

MODEL_RECORD = "model.json"
_ARTIFACT_KEY = re.compile(f"[0-9a-f]{{{KEY_LENGTH}}}")
# Inputs that a run was derived from, and that it does not read when it serves.
_PROVENANCE_ROLES = ("clean", "held_out", "selected", "serves")
_RELEASE_1_SUFFIXES = (".parquet", ".npy", ".safetensors", ".json")


def list_verified_artifacts(run_directory: Path) -> list[Path]:
    """Return the run's directory and its transitive input artifacts. Raise if one is damaged."""
    directories = [run_directory]
    for directory in directories:
        verify_artifact(directory)
        directories += [
            path
            for role, path in read_inputs(directory).items()
            if role not in _PROVENANCE_ROLES
            and _ARTIFACT_KEY.fullmatch(path.name)
            and path not in directories
        ]
    return directories


def list_plugins(directories: Iterable[Path]) -> list[str]:
    """Return the names of the plugin models that trained the artifacts `directories`."""
    records = map(read_record, directories)
    return sorted({record["settings"]["name"] for record in records if "code" in record})


def write_saved_model(output_directory: Path, runs: Mapping[str, Path], metadata: Metadata) -> None:
    """`runs` has each run's directory, by its key in the model's record."""
    is_recognized = _create_recognizer(output_directory)
    directories = {path for run in runs.values() for path in list_verified_artifacts(run)}
    with write_output_directory(output_directory, is_recognized) as temporary_directory:
        for directory in directories:
            shutil.copytree(directory, temporary_directory / read_record(directory)["folder"])
        checksums = {
            path.relative_to(temporary_directory).as_posix(): compute_sha256(path)
            for path in sorted(temporary_directory.rglob("*"))
            if path.is_file()
        }
        record = metadata | {key: read_record(run)["folder"] for key, run in runs.items()}
        record |= {"plugins": list_plugins(directories), "files": checksums}
        write_record(temporary_directory / MODEL_RECORD, record)


def read_model_record(directory: Path) -> Metadata:
    record = read_record(directory, MODEL_RECORD)
    if missing_keys := {"name", "run", "layout"} - record.keys():
        raise RecproofError(f"{directory / MODEL_RECORD} is damaged (no {min(missing_keys)!r} key)")
    return record


def verify_saved_model(directory: Path, record: Metadata) -> None:
    """Raise if a file differs from its checksum. Release 1 stored no checksums."""
    for name, checksum in record.get("files", {}).items():
        # Archivers and uploads often omit hidden files, and the model does not read them.
        if not name.startswith(".") and not _has_checksum(directory / name, checksum):
            raise RecproofError(
                f"{directory / name} is damaged or missing (checksum mismatch). "
                "Restore it, or save the model to a new directory."
            )


def copy_saved_runs(directory: Path, runs: Iterable[str], output_directory: Path) -> None:
    """Copy the artifacts that `runs`, paths relative to `directory`, read when they serve."""
    for path in {path for run in runs for path in list_verified_artifacts(directory / run)}:
        target = (output_directory / path.relative_to(directory)).resolve()
        if not target.is_relative_to(output_directory.resolve()):
            raise RecproofError(f"{directory / MODEL_RECORD} is damaged ({path} is outside it)")
        shutil.copytree(path, target)


def _has_checksum(path: Path, checksum: str | None) -> bool:
    return path.is_file() and compute_sha256(path) == checksum


def _create_recognizer(directory: Path) -> Recognizer:
    """Recognise the files of the model that is saved in `directory`, if there is one."""
    directory = directory.resolve()
    checksums: dict[str, str] = {}
    files_without_checksum: set[Path] = set()
    # A `model.json` of another program can hold anything. No file is recognised then.
    with suppress(RecproofError, OSError, LookupError, TypeError, AttributeError):
        record = read_model_record(directory)
        if "files" in record:
            checksums = dict(record["files"].items())
        else:
            files_without_checksum = {
                path
                for artifact in list_verified_artifacts(directory / record["run"])
                for path in artifact.iterdir()
                if path.suffix in _RELEASE_1_SUFFIXES
            }
        files_without_checksum.add(directory / MODEL_RECORD)

    def is_recognized(path: Path) -> bool:
        path = path.resolve()
        checksum = checksums.get(path.relative_to(directory).as_posix())
        return path in files_without_checksum or bool(checksum and _has_checksum(path, checksum))

    return is_recognized
