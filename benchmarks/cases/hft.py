"""HFT against Cornac's.

Each side fits a few settings. The goal is a validation MSE within `TOLERANCE` of the worse side's
best, and a side's time is its fastest fit that reaches it. Loading the rows and counting words is
not timed on either side.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.artifacts import Setup, prepare_setup
from benchmarks.processes import ProcessResult, call_in_subprocess, call_peer
from benchmarks.results import Measurement, ResultRow
from benchmarks.runs import compute_score, create_run, create_warm_run
from benchmarks.timing import measure_cpu_seconds, measure_stable_seconds
from recproof.data.splitting.storage import HELD_OUT, read_partition
from recproof.evaluation.losses import compute_mse
from recproof.models.registry import get_settings_class
from recproof.tasks.rating.runtime import TASK as RATING_TASK

DATASET, RECPROOF_EPOCHS = "amazon-instruments", (1, 2, 4, 8)
TOLERANCE, TARGET = 0.005, 2
# The CPU seconds of a fit, and its validation and test MSE.
Trial = tuple[float, ...]


def _run_trial(setup: Setup, epochs: int) -> Trial:
    runs = []

    def time_fit() -> float:
        runs.append(create_run(setup))
        return sum(measure_cpu_seconds(runs[-1].model.train_epoch) for _ in range(epochs))

    return measure_stable_seconds(time_fit), *(
        compute_score(runs[-1], partition) for partition in HELD_OUT
    )


def run_trials(setup: Setup) -> list[Trial]:
    create_warm_run(setup)
    return [_run_trial(setup, epochs) for epochs in RECPROOF_EPOCHS]


def _select_fastest(trials: list[Trial], goal: float, process: ProcessResult) -> Measurement:
    seconds, _, test = min(trial for trial in trials if trial[1] <= goal)
    return Measurement(seconds, test, process.mb)


def run_case(work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    # The CTR row's inputs cover what HFT reads.
    setup = Setup(get_settings_class("hft")(), prepare_setup("deepconn", DATASET, "CTR").inputs)
    split, text_columns = setup.split, setup.settings.needs()
    partitions = {
        partition: read_partition(split, partition, "user", "item").to_pydict()
        for partition in HELD_OUT
    }
    partitions["train"] = read_partition(
        split, "train", "user", "item", "rating", *text_columns
    ).to_pydict()
    (work_directory / "split.json").write_text(json.dumps(partitions))
    rating_range = min(partitions["train"]["rating"]), max(partitions["train"]["rating"])

    def compute_errors(predicted: dict[str, list[float]]) -> list[float]:
        return [
            compute_mse(
                RATING_TASK.load_y_true(split, partition),
                np.clip(predicted[partition], *rating_range),
            )
            for partition in HELD_OUT
        ]

    recproof_result = call_in_subprocess(run_trials, setup)
    peer_result = call_peer(
        "cornac", "cornac_hft:run_trials", work_directory, setup.settings.model_dump(), quick
    )
    peer_trials = [
        (seconds, *compute_errors(predicted)) for seconds, predicted in peer_result.return_value
    ]
    goal = (1 + TOLERANCE) * max(
        np.nanmin(np.array(results)[:, 1])
        for results in (peer_trials, recproof_result.return_value)
    )
    yield ResultRow(
        "cornac",
        _select_fastest(peer_trials, goal, peer_result),
        _select_fastest(recproof_result.return_value, goal, recproof_result),
        "mse",
        f"{DATASET}: CPU seconds of each side's fastest fit to a validation MSE of {goal:.4f}",
        TARGET,
    )
