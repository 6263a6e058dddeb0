"""Trains a model, and stores its weights and its prediction for each held-out row."""

from dataclasses import asdict
from pathlib import Path

from recproof.core.artifacts import Job, Metadata
from recproof.data.splitting.storage import HELD_OUT, read_partition
from recproof.evaluation.predictions import write_predictions
from recproof.models.runs import Run
from recproof.models.settings import TrainSettings


def run_stage(job: Job[TrainSettings], output_directory: Path) -> Metadata:
    run = Run(job.settings.model, job.inputs, job.settings.seed, job.device)
    history = run.fit(job.checkpoints / "training.safetensors")
    return write_run(run, output_directory) | asdict(history)


def write_run(run: Run, output_directory: Path) -> Metadata:
    """Write the weights and the held-out predictions, and return the device's description."""
    run.save(output_directory)
    for partition in HELD_OUT:
        if len(rows := read_partition(run.split, partition, "row")["row"]):
            queries = run.load_queries(partition)
            predictions = run.predict(queries)
            write_predictions(
                output_directory, partition, rows, predictions, run.model.compute_evidence(queries)
            )
    model = run.model
    return {"device": model.device, "device_name": model.device_name}
