"""Searches for a model's best settings on validation rows, and stores the best run."""

import shutil
from pathlib import Path
from typing import Any

from recproof.core.artifacts import Job, Metadata, write_atomically
from recproof.core.settings import validate_settings
from recproof.models.runs import WEIGHTS, Run
from recproof.models.settings import ModelSettings, SearchSettings
from recproof.training.loop import History
from recproof.training.search import EpochCallback, find_best_trial, run_search


def run_stage(job: Job[SearchSettings], output_directory: Path) -> Metadata:
    base_settings = job.settings.model

    def merge_settings(values: dict[str, Any]) -> ModelSettings:
        return validate_settings(
            type(base_settings), base_settings.model_dump() | values, f"{job.settings.name}'s space"
        )

    def run_trial(
        trial_index: int, values: dict[str, Any], callback: EpochCallback
    ) -> tuple[float, History]:
        run = Run(merge_settings(values), job.inputs, job.settings.seed, job.device)
        history = run.fit(job.checkpoints / f"{trial_index}.safetensors", callback)
        with write_atomically(job.checkpoints / str(trial_index)) as directory:
            directory.mkdir()
            run.save(directory)
        uses_task_loss = run.model.custom_validation_loss is None
        return history.best_loss if uses_task_loss else run.create_validator()(), history

    space = {name: base_settings.space[name] for name in job.settings.searched}
    trial_count = job.settings.trials if space else 1
    trials = run_search(
        space, dict(base_settings), trial_count, run_trial, job.checkpoints / "trials.json"
    )
    best_index = find_best_trial(trials)
    shutil.copyfile(job.checkpoints / str(best_index) / WEIGHTS, output_directory / WEIGHTS)
    best_settings = merge_settings(trials[best_index]["settings"])
    return {"trials": trials, "best": best_index, "chosen": best_settings.model_dump(mode="json")}
