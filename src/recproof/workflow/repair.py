"""Restores missing and damaged artifacts from the store, or deletes them to be rebuilt."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from recproof.core.artifacts import (
    RECORD,
    RECORD_CHECKSUM,
    DamagedArtifactError,
    Job,
    compute_record_checksum,
    read_record,
    remove_path,
    write_atomically,
    write_json,
)
from recproof.core.checksums import verify_artifact
from recproof.data.raw_files import RAW
from recproof.planning.verification import find_damage
from recproof.workflow.store import (
    KEY_PATTERN,
    STORE,
    list_artifacts,
    restore_artifact,
    store_artifact,
)


def repair_workspace(acquire_lock: Callable[[], None], is_dry_run: bool) -> list[str]:
    """Return one message for each repair. `acquire_lock` is called before any change."""
    # A directory without a record is an unfinished job's, which Snakemake runs anyway.
    finished = {directory for directory in list_artifacts() if (directory / RECORD).exists()}
    errors = {
        directory: error
        for directory in sorted(finished)
        if (error := find_damage(directory, update_cache=not is_dry_run))
    }
    errors |= {error.directory: error for error in _find_incomplete_generations()}
    missing = sorted(list_artifacts(STORE) - finished)
    if is_dry_run:
        messages = [f"{error.summary} A run would repair it." for error in errors.values()]
        if missing:
            messages.append(f"A run would first restore {len(missing)} artifacts from {STORE}.")
        return messages
    if errors or missing:
        acquire_lock()
    return list(_apply_repairs(errors, missing))


def relink_splits(jobs: Iterable[Job[Any]]) -> None:
    """Point each reused split's record to the current cleaned artifact, which has equal tables.

    Serving follows that path to the raw files, and `gc` can then delete the previous artifact.
    """
    for job in jobs:
        if job.rule == "split" and job.record.exists() and (job.inputs["clean"] / RECORD).exists():
            record = read_record(job.directory)
            inputs = record["inputs"] | {"clean": str(job.inputs["clean"])}
            if record["inputs"] != inputs:
                record["inputs"] = inputs
                record[RECORD_CHECKSUM] = compute_record_checksum(record)
                with write_atomically(job.record) as temporary_path:
                    write_json(temporary_path, record)
                store_artifact(job.directory)


def _find_incomplete_generations() -> Iterator[DamagedArtifactError]:
    """Generated files have no checksum to match: an edit changes keys, as for any raw file."""
    for record_path in RAW.glob(f"*/{KEY_PATTERN}/{RECORD}"):
        directory = record_path.parent
        try:
            for name in read_record(directory)["settings"]["files"].values():
                if not (directory / name).is_file():
                    yield DamagedArtifactError(directory, f"{name} is missing")
        except DamagedArtifactError as error:
            yield error
        except KeyError:
            yield DamagedArtifactError(directory, f"{RECORD} lacks required keys")


def _apply_repairs(errors: dict[Path, DamagedArtifactError], missing: list[Path]) -> Iterator[str]:
    for directory, error in errors.items():
        if _restore_if_intact(directory):
            yield f"{error.summary} Restored it from {STORE}."
        else:
            remove_path(directory)
            yield f"{error.summary} Deleted it, to be rebuilt."
    if restored_count := sum(map(_restore_if_intact, missing)):
        yield f"Restored {restored_count} artifacts from {STORE}."


def _restore_if_intact(directory: Path) -> bool:
    try:
        # An in-place edit of a hard-linked file changes the stored artifact too.
        verify_artifact(STORE / directory)
    except DamagedArtifactError:
        remove_path(STORE / directory)
        return False
    restore_artifact(directory)
    return True
