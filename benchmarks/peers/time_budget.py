"""Stop a peer's training loop when its time budget is exhausted, and score it at intervals."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from benchmarks.ranking import Scorer, compute_ndcg, read_events

CHECK_COUNT = 4
Point = tuple[float, float, float]


class _BudgetExhausted(BaseException):
    """Not an `Exception`, so that no peer catches it."""


def pad_histories(
    histories: list[np.ndarray], length: int, padding_id: int, left: bool
) -> torch.Tensor:
    rows = np.full((len(histories), length), padding_id)
    for row, history in zip(rows, histories, strict=True):
        newest = history[-length:]
        first = length - len(newest) if left else 0
        row[first : first + len(newest)] = newest
    return torch.from_numpy(rows)


def create_id_mapping_scorer(
    score: Callable[[list[np.ndarray]], object], peer_ids: dict[int, int]
) -> Scorer:
    """`peer_ids` maps each item that the peer knows to its id there. Others are hidden from it."""
    id_map = np.full(read_events(Path())[:, 1].max() + 1, -1)
    id_map[list(peer_ids)] = list(peer_ids.values())

    def score_histories(histories: list[np.ndarray]) -> np.ndarray:
        known = [ids[ids >= 0] for ids in map(id_map.__getitem__, histories)]
        scores = np.asarray(score(known)).take(id_map, 1)
        scores[:, id_map < 0] = -np.inf
        return scores

    return score_histories


def _train_with_hook(train: Callable[[], object], check_budget: Callable[[], None]) -> None:
    with register_optimizer_step_post_hook(lambda *_: check_budget()), suppress(_BudgetExhausted):
        train()


def train_and_score(
    train: Callable[[], object],
    get_network: Callable[[], torch.nn.Module],
    create_scorer: Callable[[], Scorer],
    budget: float,
) -> Point:
    """Return the CPU seconds, validation score and test score of the best check.

    Timing starts after the first step, so it excludes data preparation. A `budget` of at most 20
    seconds has one check.
    """
    check_count = CHECK_COUNT if budget > 20 else 1
    points: list[Point] = []
    start_time = None

    def check_budget() -> None:
        nonlocal start_time
        start_time = start_time or time.process_time()
        seconds = time.process_time() - start_time
        if seconds >= budget * (len(points) + 1) / check_count:
            get_network().eval()
            with torch.no_grad():
                score = create_scorer()
                validation, test = (compute_ndcg(score, Path(), p) for p in ("validation", "test"))
                points.append((seconds, validation, test))
            get_network().train()
            if len(points) == check_count:
                raise _BudgetExhausted
            start_time = time.process_time() - seconds

    _train_with_hook(train, check_budget)
    return max(points, key=lambda point: point[1])


def measure_step_seconds(train: Callable[[], object], steps: int) -> float:
    """The median time of a step, after the first."""
    step_times: list[float] = []

    def check_budget() -> None:
        step_times.append(time.process_time())
        if len(step_times) > steps:
            raise _BudgetExhausted

    _train_with_hook(train, check_budget)
    return float(np.median(np.diff(step_times)))
