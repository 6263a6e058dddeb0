"""Trains a model on a small grid of settings, and stores the run that is best on validation.

The record's `settings` and `inputs` are those of the stored run, so it opens as any other run.
"""

import logging
import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from recproof.core.artifacts import Job, Metadata, read_record
from recproof.core.settings import validate_settings
from recproof.models.runs import Run, read_validation_loss
from recproof.models.settings import (
    FIRST_SEED_RUN,
    QuickSearchSettings,
    TrainSettings,
    get_candidate_role,
)
from recproof.planning.paths import describe_path
from recproof.stages.train import write_run
from recproof.training.loop import DivergenceError, History
from recproof.training.quick_search import Values, search_grid

logger = logging.getLogger(__name__)


class _Trials:
    """Trains each trial, and keeps only the best one's model in memory."""

    def __init__(self, job: Job[QuickSearchSettings]) -> None:
        self.job = job
        self.records: list[Metadata] = []
        self.best_loss = math.inf
        self.best: tuple[Run, History, dict[str, Path]] | None = None

    def run_trial(self, values: Values) -> float:
        job, defaults = self.job, self.job.settings.model
        settings = validate_settings(
            type(defaults), defaults.model_dump() | values, f"{job.settings.name}'s quick_space"
        )
        inputs = {role: job.inputs[role] for role in ("split", *settings.get_inputs())}
        for role, name in settings.get_bases().items():
            inputs[role] = job.inputs.get(role) or job.inputs[get_candidate_role(name)]
        run = Run(settings, inputs, job.settings.seed, job.device)
        try:
            history = self._fit_run(run)
        except DivergenceError:
            self.records.append({"settings": values, "loss": None})
            return math.inf
        has_task_loss = run.model.custom_validation_loss is None
        loss = history.best_loss if has_task_loss else run.create_validator()()
        logger.info("trial %s: validation %.5f", values, loss)
        self.records.append({"settings": values, "loss": loss})
        if loss < self.best_loss:
            self.best_loss, self.best = loss, (run, history, inputs)
        return loss

    def _fit_run(self, run: Run) -> History:
        """Train `run`, unless it differs from the best run only in `prediction_settings`."""
        if self.best and run.settings.epochs == 1 and not run.model.custom_validation_loss:
            best_run, history, _ = self.best
            excluded = set(run.settings.prediction_settings)
            values, best_values = (r.settings.model_dump(exclude=excluded) for r in (run, best_run))
            if values == best_values:
                run.model.load_weights(best_run.model.get_weights())
                point = history.curve[0] | {"validation": run.create_validator()()}
                return replace(history, curve=[point])
        return run.fit(self.job.checkpoints / f"{len(self.records)}.safetensors")


def _select_initial_values(job: Job[QuickSearchSettings]) -> dict[str, Any]:
    model = job.settings.model
    values = {
        name: getattr(model, name)
        for names in (job.settings.grid, *job.settings.starts)
        for name in names
    }
    if model.selectable_base and job.settings.base_candidates:
        values[model.selectable_base] = min(
            job.settings.base_candidates,
            key=lambda name: read_validation_loss(job.inputs[get_candidate_role(name)]),
        )
    return values


def run_stage(job: Job[QuickSearchSettings], output_directory: Path) -> Metadata:
    trials = _Trials(job)
    if FIRST_SEED_RUN in job.inputs:
        trials.run_trial(values := read_record(job.inputs[FIRST_SEED_RUN])["selected_values"])
    else:
        initial_values = _select_initial_values(job)
        starts = [initial_values | start for start in ({}, *job.settings.starts)]
        values = search_grid(job.settings.grid, starts, trials.run_trial)
    if trials.best is None:
        raise DivergenceError("every trial diverged. Lower the model's learning rate.")
    run, history, inputs = trials.best
    settings = TrainSettings(name=job.settings.name, model=run.settings, seed=job.settings.seed)
    return (
        write_run(run, output_directory)
        | asdict(history)
        | {
            "settings": settings.model_dump(mode="json"),
            "inputs": {role: describe_path(path, job.root) for role, path in inputs.items()},
            "selected_values": values,
            "trials": trials.records,
        }
    )
