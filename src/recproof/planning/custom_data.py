"""Custom data as a data set. Its columns are known only after the import."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from recproof.core.artifacts import DamagedArtifactError, Job, Metadata, read_record
from recproof.core.errors import RecproofError
from recproof.data.custom.settings import CustomData
from recproof.data.settings import READERS, Dataset
from recproof.planning.hashes import compute_content_hash
from recproof.planning.jobs import RawInput, make_job
from recproof.planning.verification import find_damage

Build = Callable[[Job[Any]], None]


def get_existing_paths(data: CustomData) -> dict[str, Path]:
    paths = data.get_paths()
    if missing_paths := [path for path in paths.values() if not path.exists()]:
        raise RecproofError(f"{missing_paths[0]}: there is no such file")
    return paths


def plan_import(name: str, data: CustomData, root: Path = Path()) -> Job[Any]:
    inputs = {
        role: RawInput(path, compute_content_hash(path, root))
        for role, path in get_existing_paths(data).items()
    }
    reader = [f"{READERS}.{data.read_as}"] * (data.read_as != "table")
    return make_job("adopt", name, data.strip_directories(), inputs, reader, root=root)


def adopt_data(name: str, data: CustomData, build: Build, root: Path = Path()) -> Path:
    """Return the import's directory, after passing its job to `build` unless it is intact."""
    job = plan_import(name, data, root)
    if find_damage(job.directory, root, update_cache=False):
        build(job)
    return job.directory


def read_imported_dataset(directory: Path) -> Dataset:
    """Return the imported data set, or one with default columns if the import is pending."""
    try:
        return parse_import_record(directory, read_record(directory))
    except (FileNotFoundError, KeyError, DamagedArtifactError):
        return Dataset(format="imported", imported=directory)


def parse_import_record(directory: Path, record: Metadata) -> Dataset:
    return Dataset(
        format="imported",
        imported=directory,
        credit="Your own data.",
        refused=record["refused"],
        items=record["items"],
        rows=max(record["rows"], 1),
        **record["declared"],
    )
