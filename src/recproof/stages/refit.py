"""Trains a selected model again on more rows, for its best epoch count and without validation."""

from pathlib import Path

from recproof.core.artifacts import Job, Metadata, read_record
from recproof.models.runs import Run
from recproof.models.settings import TrainSettings
from recproof.stages.train import write_run
from recproof.training.checkpoints import Checkpoint
from recproof.training.loop import run_fixed_epochs


def run_stage(job: Job[TrainSettings], output_directory: Path) -> Metadata:
    selected: Metadata = {"curve": [], "best_epoch": job.settings.model.epochs, "capped": False}
    if "selected" in job.inputs:
        selected = read_record(job.inputs["selected"])
    run = Run(job.settings.model, job.inputs, job.settings.seed, job.device)
    checkpoint = Checkpoint(job.checkpoints / "training.safetensors", run.rng)
    with run.model.configure_arithmetic():
        seconds = run_fixed_epochs(run.model, selected["best_epoch"], checkpoint)
    # A refit has no validation curve, so it reports the one that determined its epoch count.
    history = {name: selected[name] for name in ("curve", "best_epoch", "capped")}
    return write_run(run, output_directory) | history | {"seconds": seconds}
