"""The data, the metric and the trial loop that all sides of the list cases share."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

LIST_LENGTH = 50
ITEM_COUNT = 16_980
MAX_REPEATED_SECONDS = 2
# The CPU seconds of a fit or a ranking, and the validation recall of its lists.
Trial = tuple[float, float]


def read_split(path: Path) -> tuple[csr_matrix, np.ndarray]:
    """Return CiteULike-a's training file without one random item per user, and those items."""
    random = np.random.default_rng(0)
    lines = Path(path).read_text().splitlines()
    rows = [random.permutation(np.array(line.split()[1:], np.int32)) for line in lines]
    offsets = np.cumsum([0, *(len(row) - 1 for row in rows)], dtype=np.int32)
    items = np.concatenate([np.sort(row[1:]) for row in rows])
    matrix = csr_matrix((np.ones(len(items), np.float32), items, offsets), (len(rows), ITEM_COUNT))
    return matrix, np.array([row[0] for row in rows])


def run_trial(
    fit: Callable[[], Any], rank: Callable[[Any], np.ndarray], targets: np.ndarray, stage: str
) -> Trial:
    """Time `stage`, which is "fit" or "rank". `rank` returns the first users' lists, or all."""
    results = {}

    def time_stage(name: str, function: Callable[[], Any]) -> float:
        start_time = time.process_time()
        results[name] = function()
        return time.process_time() - start_time

    seconds = {}
    for name, function in {"fit": fit, "rank": lambda: rank(results["fit"])}.items():
        seconds[name] = time_stage(name, function)
        # A first call also pays for lazy imports and for the first touch of its memory.
        if name == stage and seconds[name] < MAX_REPEATED_SECONDS:
            seconds[name] = min(time_stage(name, function) for _ in range(3))
    lists = results["rank"]
    return seconds[stage], float((lists == targets[: len(lists), None]).any(axis=1).mean())
