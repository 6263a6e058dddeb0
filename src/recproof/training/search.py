"""Searches a model's settings with Optuna. It sees nothing but validation losses."""

import json
import logging
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.trial import TrialState, create_trial
from scipy.stats import qmc

from recproof.core.artifacts import Metadata, write_atomically, write_json
from recproof.training.loop import DivergenceError, History
from recproof.training.spaces import Between, LogBetween, Space

logger = logging.getLogger(__name__)

MIN_WARMUP_EPOCHS = 3
# A median of fewer complete trials would prune by chance.
MIN_FINISHED_TRIALS = 5
EpochCallback = Callable[[History], None]
# Trains trial `n` with these settings. Returns its validation loss and its history.
TrialFunction = Callable[[int, dict[str, Any], EpochCallback], tuple[float, History]]


def run_search(
    space: Space,
    initial_values: Mapping[str, Any],
    trial_count: int,
    train_trial: TrialFunction,
    journal_path: Path,
) -> list[Metadata]:
    """Return each trial's settings and outcome, resuming after those in `journal_path`."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    finished_trials: list[Metadata] = (
        json.loads(journal_path.read_bytes()) if journal_path.exists() else []
    )
    initial_points = [
        {name: initial_values[name] for name in space},
        *_sample_latin_hypercube(space, (trial_count + 1) // 2),
    ]
    while len(finished_trials) < trial_count:
        finished_trials.append(_run_trial(space, initial_points, finished_trials, train_trial))
        trial = finished_trials[-1]
        logger.info("trial %d: %s %s", len(finished_trials), trial["settings"], trial["outcome"])
        with write_atomically(journal_path) as temporary_path:
            write_json(temporary_path, finished_trials)
    return finished_trials


def _sample_latin_hypercube(space: Space, count: int) -> list[Metadata]:
    """Stratify each setting, since a few independent samples can cluster."""
    return [
        {
            name: _round_value(_get_quantile(values, quantile))
            for (name, values), quantile in zip(space.items(), point, strict=True)
        }
        for point in qmc.LatinHypercube(len(space), scramble=False, rng=0).random(count).tolist()
    ]


def _get_quantile(values: Between | LogBetween | list[Any], quantile: float) -> Any:
    if isinstance(values, list):
        return values[int(quantile * len(values))]
    if isinstance(values, LogBetween):
        return values.low * (values.high / values.low) ** quantile
    return values.low + (values.high - values.low) * quantile


def _run_trial(
    space: Space,
    initial_points: list[Metadata],
    finished_trials: list[Metadata],
    train_trial: TrialFunction,
) -> Metadata:
    """Rebuild the study from `finished_trials`, so that resuming does not change the result."""
    distributions = {
        name: _create_distribution(values, initial_points[0][name])
        for name, values in space.items()
    }
    # No trial is pruned before half of the first trial's best epoch.
    warmup_epochs = max(
        finished_trials[0]["best_epoch"] // 2 if finished_trials else 0, MIN_WARMUP_EPOCHS
    )
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=1, seed=len(finished_trials)),
        pruner=optuna.pruners.MedianPruner(
            n_startup_trials=MIN_FINISHED_TRIALS, n_warmup_steps=warmup_epochs
        ),
    )
    study.add_trials(_convert_to_optuna_trial(record, distributions) for record in finished_trials)
    trial = study.ask(distributions)
    sampled_values = {name: _round_value(value) for name, value in trial.params.items()}
    settings = (
        initial_points[len(finished_trials)]
        if len(finished_trials) < len(initial_points)
        else sampled_values
    )
    metadata: Metadata = {"settings": settings, "loss": None, "best_epoch": 0, "curve": []}

    def report_epoch(history: History) -> None:
        metadata["curve"].append(history.best_loss)
        trial.report(history.best_loss, len(history.curve))
        if trial.should_prune():
            raise optuna.TrialPruned

    try:
        loss, history = train_trial(len(finished_trials), settings, report_epoch)
    except optuna.TrialPruned:
        return metadata | {"outcome": "pruned", "curve": metadata["curve"][-1:]}
    except DivergenceError:
        return metadata | {"outcome": "diverged", "curve": []}
    losses = [point["validation"] for point in history.curve]
    curve = [min(losses[: n + 1]) for n in range(len(losses))]
    return metadata | {
        "outcome": "complete",
        "loss": loss,
        "best_epoch": history.best_epoch,
        "curve": curve,
    }


def _convert_to_optuna_trial(record: Metadata, distributions: dict[str, BaseDistribution]) -> Any:
    values = {
        name: min(max(record["settings"][name], distribution.low), distribution.high)
        if isinstance(distribution, FloatDistribution)
        else record["settings"][name]
        for name, distribution in distributions.items()
    }
    return create_trial(
        state=TrialState.COMPLETE if record["outcome"] == "complete" else TrialState.PRUNED,
        value=record["loss"],
        params=values,
        distributions=distributions,
        intermediate_values=dict(enumerate(record["curve"], 1)),
    )


def _create_distribution(
    values: Between | LogBetween | list[Any], initial_value: Any
) -> BaseDistribution:
    if isinstance(values, list):
        return CategoricalDistribution(list(dict.fromkeys([*values, initial_value])))
    return FloatDistribution(values.low, values.high, log=isinstance(values, LogBetween))


def _round_value(value: Any) -> Any:
    """Two digits are enough, and read well in the file of tuned settings."""
    return float(f"{value:.2g}") if isinstance(value, float) else value


def find_best_trial(trials: list[Metadata]) -> int:
    """The earlier trial wins a tie."""
    losses = [math.inf if trial["loss"] is None else trial["loss"] for trial in trials]
    if min(losses) == math.inf:
        raise DivergenceError("every trial diverged. Lower the model's learning rate.")
    return losses.index(min(losses))
