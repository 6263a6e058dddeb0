"""EASE against LensKit, and iALS, ItemKNN, BPR and top-50 lists against implicit.

Both sides fit the same settings on CiteULike-a's training file, less one validation item per user.
The goal is a recall within `TOLERANCE` of the worse side's best, and a side's time is its fastest
trial that reaches it. Times are CPU seconds.
"""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from benchmarks.artifacts import prepare_raw_file
from benchmarks.peers.lists import ITEM_COUNT, LIST_LENGTH, Trial, read_split, run_trial
from benchmarks.processes import ProcessResult, call_in_subprocess, call_peer
from benchmarks.results import Measurement, ResultRow
from recproof.evaluation.ranks import select_top_items
from recproof.models.base import ModelContext
from recproof.models.registry import get_settings_class
from recproof.tasks.user_items import Interactions, UserItems

IALS = {"factors": 128, "alpha": 30.0, "penalty": 30.0, "passes": 1}
BPR_GRID = [
    {"factors": 64, "learning_rate": 0.1, "penalty": penalty, "epochs": 1, "passes": passes}
    for penalty in (0.01, 0.03)
    for passes in (25, 50, 100, 200)
]
COSINE = {"neighbours": 400, "shrinkage": 0.0, "weighting": "none"}
# The model, the peer, the timed stage, the target ratio and the settings.
CASES: dict[str, tuple[str, str, str, int, list[dict[str, Any]]]] = {
    "ease": ("ease", "lenskit", "fit", 5, [{"penalty": 300.0}]),
    "ials": ("ials", "implicit", "fit", 2, [IALS | {"epochs": n} for n in (2, 4, 8, 15)]),
    "itemknn": ("itemknn", "implicit", "fit", 2, [COSINE]),
    "bpr": ("bpr", "implicit", "fit", 2, BPR_GRID),
    "top-50": ("ials", "implicit", "rank", 2, [IALS | {"epochs": 15}]),
}
TOLERANCE, BATCH_SIZE = 0.02, 256


def build_interactions(matrix: csr_matrix) -> tuple[Interactions, np.ndarray]:
    """Index users and items as a split does. The second result is each index's item id."""
    is_known = np.bincount(matrix.indices, minlength=ITEM_COUNT) > 0
    order = np.argsort(~is_known, kind="stable")
    items = np.argsort(order)[matrix.indices] + 1
    offsets, item_ids = np.r_[0, matrix.indptr].astype(np.int64), np.r_[-1, order]
    users = UserItems(np.arange(len(offsets) - 1), offsets, items, matrix.data, 0 * items)
    popularity = np.bincount(items, minlength=len(item_ids))
    catalogue = pa.table({"item": item_ids})
    return Interactions(users, popularity, catalogue, int(is_known.sum()) + 1), item_ids


def fit_model(name: str, training: Interactions, values: dict[str, Any]) -> Any:
    settings = get_settings_class(name)(**values)
    context = ModelContext({}, np.random.default_rng(0), "cpu")
    model = import_module(settings.get_implementation_module()).Model(settings, training, context)
    for _ in range(settings.epochs):
        model.train_epoch()
    return model


def rank_items(users: UserItems, item_ids: np.ndarray, model: Any) -> np.ndarray:
    lists = []
    for start in range(1, len(users), BATCH_SIZE):
        rows = users.take(slice(start, start + BATCH_SIZE))
        scores = model.predict(rows)
        scores[np.arange(len(rows)).repeat(np.diff(rows.offsets)), rows.items] = -np.inf
        scores[:, 0] = -np.inf
        lists.append(select_top_items(scores, LIST_LENGTH))
    return item_ids[np.concatenate(lists)]


def run_trials(path: Path, name: str, grid: list[dict[str, Any]], stage: str) -> list[Trial]:
    matrix, targets = read_split(path)
    # A small fit loads the compiled kernels.
    sample, item_ids = build_interactions(matrix[:100])
    rank_items(sample.users, item_ids, fit_model(name, sample, grid[0]))
    training, item_ids = build_interactions(matrix)
    rank = partial(rank_items, training.users, item_ids)
    return [
        run_trial(partial(fit_model, name, training, values), rank, targets, stage)
        for values in grid
    ]


def _select_fastest(result: ProcessResult, goal: float) -> Measurement:
    return Measurement(*min(trial for trial in result.return_value if trial[1] >= goal), result.mb)


def run_case(case: str, work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    name, peer, stage, target, grid = CASES[case]
    path = prepare_raw_file("citeulike-a", "train").resolve()
    arguments = path, name, grid[: 1 if quick else None], stage
    results = (
        call_peer(peer, f"{peer}_lists:run_trials", work_directory, *arguments),
        call_in_subprocess(run_trials, *arguments),
    )
    goal = (1 - TOLERANCE) * min(max(recall for _, recall in r.return_value) for r in results)
    work = "fastest fit" if stage == "fit" else "lists for all users, from iALS,"
    yield ResultRow(
        peer,
        _select_fastest(results[0], goal),
        _select_fastest(results[1], goal),
        "recall@50",
        f"citeulike-a: CPU seconds of each side's {work} at a validation recall of {goal:.4f}",
        target,
    )
