"""Runs one pretraining step on a split's training rows."""

from importlib import import_module
from pathlib import Path

from recproof.core.artifacts import Job, Metadata
from recproof.pretraining.context import Context
from recproof.pretraining.step import PretrainSettings


def run_stage(job: Job[PretrainSettings], output_directory: Path) -> Metadata:
    step = job.settings.step
    inputs = {role: job.inputs[role] for role in step.get_inputs()}
    context = Context(job.inputs["split"], inputs, job.settings.seed)
    return (
        import_module(f"recproof.pretraining.{step.step}").fit_step(step, context, output_directory)
        or {}
    )
