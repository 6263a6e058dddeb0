"""Sample loading and early stopping that DeepCTR-Torch and RecBole share."""

import statistics
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

from benchmarks.timing import measure_cpu_seconds

PARTITIONS = ("train", "validation", "test")
Settings = dict[str, Any]


@cache
def load_samples(partition: str) -> dict[str, np.ndarray]:
    return dict(np.load(f"{partition}.npz"))


def list_input_columns() -> list[str]:
    return [column for column in load_samples("train") if column not in ("label", "length")]


def count_ids(column: str) -> int:
    """Return the column's vocabulary size. A history column shares it with its candidate."""
    columns = [name for name in list_input_columns() if name.endswith(column.removeprefix("hist_"))]
    return 1 + max(
        int(load_samples(partition)[name].max()) for partition in PARTITIONS for name in columns
    )


def create_adam(network: torch.nn.Module, settings: Settings) -> torch.optim.Adam:
    """Fused, which is faster than either peer's default."""
    return torch.optim.Adam(network.parameters(), settings["learning_rate"], fused=True)


def train_until_converged(
    train_epoch: Callable[[], object], predict: Callable[[str], np.ndarray], settings: Settings
) -> tuple[float, float]:
    """The median CPU seconds of the epochs after the first, and the best epoch's test AUC."""

    def compute_auc(partition: str) -> float:
        return float(roc_auc_score(load_samples(partition)["label"], predict(partition).ravel()))

    times, curve, test = [], [], 0.0
    while len(curve) < settings["epochs"]:
        times.append(measure_cpu_seconds(train_epoch))
        curve.append(compute_auc("validation"))
        since_best = len(curve) - 1 - np.argmax(curve)
        if not since_best:
            test = compute_auc("test")
        elif since_best >= settings["patience"]:
            break
    return statistics.median(times[1:] or times), test
