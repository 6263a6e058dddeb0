"""Runs one job in this process."""

import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from recproof.core.artifacts import (
    RECORD,
    ArtifactRecord,
    Job,
    Metadata,
    remove_path,
    write_atomically,
    write_record,
)
from recproof.core.checksums import add_checksums
from recproof.core.errors import RecproofError
from recproof.models.registry import is_bundled
from recproof.models.settings import TrainSettings
from recproof.planning.model_files import compute_model_files_digest
from recproof.planning.paths import describe_path
from recproof.planning.source_digest import Source, analyze_source, get_module_digest
from recproof.planning.verification import find_damage
from recproof.workflow.libraries import (
    RECORDED_LIBRARIES,
    get_processor_name,
    get_thread_pools,
    get_version,
)
from recproof.workflow.store import STORED_RULES, store_artifact


def run_job(job: Job[Any], planned_source: Source | None = None) -> None:
    """Write the job's directory atomically.

    A new process passes `planned_source`, which saves parsing the job's modules again.
    """
    # Snakemake has already created the empty directory.
    with suppress(OSError):
        job.directory.rmdir()
    stage, *_ = [import_module(module) for module in job.modules]
    source = planned_source
    if not (source and source.is_unmodified()):
        source = analyze_source(job.modules)
    if source.digest != job.source:
        raise RecproofError("its source was edited after the jobs were planned. Run again.")
    if isinstance(job.settings, TrainSettings) and job.model_files_digest != (
        compute_model_files_digest(job.settings.model, job.root)
    ):
        raise RecproofError("its data files were edited after the jobs were planned. Run again.")
    if "torch" in source.libraries:
        sys.modules["torch"].set_num_threads(job.threads)
    if "pyarrow" in source.libraries:
        sys.modules["pyarrow"].set_cpu_count(job.threads)
    with (
        get_thread_pools().limit(limits=job.threads),
        write_atomically(job.directory) as output_directory,
    ):
        output_directory.mkdir()
        metadata = _describe_job(job, source) | stage.run_stage(job, output_directory)
        write_record(output_directory / RECORD, metadata)
        add_checksums(output_directory)
    remove_path(job.checkpoints)


def build_and_store(job: Job[Any], planned_source: Source | None = None) -> None:
    """Build a workspace's job from verified inputs, and add its artifact to the store."""
    for path in job.inputs.values():
        # An input can be damaged after the verification at the start of the run.
        if path / RECORD in job.dependencies and (error := find_damage(path, job.root)):
            raise error
    run_job(job, planned_source)
    if job.rule in STORED_RULES:
        store_artifact(job.directory, job.root)


def _describe_job(job: Job[Any], source: Source) -> Metadata:
    record = ArtifactRecord(
        folder=describe_path(job.directory, job.root),
        settings=job.settings.model_dump(mode="json"),
        inputs={role: describe_path(path, job.root) for role, path in job.inputs.items()},
        threads=job.threads,
        versions={
            name: get_version(name) for name in RECORDED_LIBRARIES if name in source.libraries
        },
        script_versions=source.script_versions or None,
        model_files=job.model_files_digest or None,
    )
    if isinstance(job.settings, TrainSettings) and not is_bundled(job.settings.name):
        record.code = get_module_digest(job.settings.model.get_implementation_module())
    unset_names = {name for name, value in record if value is None}
    return record.model_dump(mode="json", exclude=unset_names) | {"processor": get_processor_name()}
