"""Checks whether a published run was trained on the present content of its data files."""

import hashlib
import json
import logging
from pathlib import Path

import pyarrow.parquet as pq

from recproof.comparison.declarations import read_declarations
from recproof.core.artifacts import RECORD, read_inputs, read_record
from recproof.core.checksums import FILE_CHECKSUMS
from recproof.data.custom.settings import CustomData
from recproof.planning.custom_data import adopt_data, read_imported_dataset
from recproof.planning.graph import Graph
from recproof.planning.hashes import compute_content_hash
from recproof.planning.raw import find_raw_files
from recproof.tasks.registry import get_task_spec
from recproof.workflow.job_runner import run_job

logger = logging.getLogger(__name__)

# The digest of the code that imported a table in release 1, which is part of that import's key.
_RELEASE_1_SOURCE_DIGEST = "3be72a4830f7203a7de7e9b5d155fc8b53d6288dc0e9e893b3aae5c8cf8de422"


def is_run_stale(root: Path, run_directory: Path, dataset_name: str, task: str) -> bool:
    """Return whether the data changed after training. Changed code or settings do not count."""
    clean_directory = read_inputs(read_inputs(run_directory)["split"])["clean"]
    clean_record, source_paths = read_record(clean_directory), read_inputs(clean_directory)
    if clean_record["settings"]["format"] != "imported":
        return any(
            path.is_file() and compute_content_hash(path, root) != clean_record["raw_sha256"][role]
            for role, path in source_paths.items()
        )
    data = read_declarations(root).get(dataset_name)
    if data is None:
        return False
    if missing_paths := [path for path in data.get_paths().values() if not path.exists()]:
        logger.warning(f"{missing_paths[0]} is missing, so the stored runs answer.")
        return False
    old_import = source_paths["rows"].parent
    if _matches_release_1_key(old_import, data, root):
        return False
    new_import = adopt_data(dataset_name, data, run_job, root)
    if old_import == new_import:
        return False
    # DVC does not hold imports, so `old_import` can be absent. Equal keys imply equal content.
    dataset = read_imported_dataset(new_import)
    spec = get_task_spec(task)
    if spec.get_unsupported_reason(dataset):
        return True
    cleaning = spec.get_cleaning_settings(dataset, clean_record["settings"]["language"])
    clean_job = Graph(root).plan_clean(
        dataset_name, cleaning, find_raw_files(dataset_name, dataset).inputs
    )
    return clean_job.directory != clean_directory and not _have_equal_tables(old_import, new_import)


def _matches_release_1_key(import_directory: Path, data: CustomData, root: Path) -> bool:
    """Compare the files' bytes without parsing them: today's readers may refuse or change rows."""
    if not (import_directory / RECORD).exists():
        return False
    if FILE_CHECKSUMS in (record := read_record(import_directory)):
        return False
    hashes = {role: compute_content_hash(path, root) for role, path in data.get_paths().items()}
    content = json.dumps([record["settings"], hashes, _RELEASE_1_SOURCE_DIGEST, 1])
    return hashlib.sha256(content.encode()).hexdigest().startswith(import_directory.name)


def _have_equal_tables(old_import: Path, new_import: Path) -> bool:
    if not (old_import / RECORD).exists():
        return False
    if FILE_CHECKSUMS in (old_record := read_record(old_import)):
        return bool(old_record["sha256"] == read_record(new_import)["sha256"])
    # Release 1 wrote other Parquet bytes, and read other item columns by default.
    old_names, new_names = (
        {path.name for path in directory.glob("*.parquet")}
        for directory in (old_import, new_import)
    )
    if old_names != new_names:
        return False
    for name in old_names:
        old_file, new_file = pq.ParquetFile(old_import / name), pq.ParquetFile(new_import / name)
        for column in set(old_file.schema_arrow.names) & set(new_file.schema_arrow.names):
            if not old_file.read([column])[0].equals(new_file.read([column])[0]):
                return False
    return True
