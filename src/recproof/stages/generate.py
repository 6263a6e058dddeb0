"""Writes a synthetic data set's raw files."""

from importlib import import_module
from pathlib import Path

from recproof.core.artifacts import Job, Metadata, compute_sha256
from recproof.data.settings import GENERATORS, GenerateSettings


def run_stage(job: Job[GenerateSettings], output_directory: Path) -> Metadata:
    generator = job.settings.generator
    files = {role: output_directory / name for role, name in job.settings.files.items()}
    import_module(f"{GENERATORS}.{generator.name}").write_dataset(
        generator, job.settings.format, **files
    )
    return {"sha256": {role: compute_sha256(path) for role, path in files.items()}}
