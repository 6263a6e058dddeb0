"""The slice names and score types that tasks share with the reports."""

from typing import NamedTuple

from recproof.core.settings import Settings

# `users-3` is the rows whose user has three training rows, and so on.
HISTORY_SIZES = range(1, 6)
# `cold-users` have one or two training rows, and `warm-users` more.
COLD_LIMIT = 2
COLD_START_SLICES = (
    *(f"{side}-{size}" for side in ("users", "items") for size in HISTORY_SIZES),
    *(f"{group}-{side}" for side in ("users", "items") for group in ("cold", "warm")),
)
# The fraction of the items in the slices `tail`, `tail-50` and so on. The rest is the head.
TAILS = {"": 0.8, "-50": 0.5, "-70": 0.7, "-90": 0.9}
# The days with the most test rows, in chronological order.
DAYS = tuple(f"day-{number}" for number in range(1, 11))
COVERAGE = "coverage@10"
# Among the uniform negatives that are in the tail, so that a shift of the whole tail has no effect.
TAIL_AUC = "tail-auc"


class Score(NamedTuple):
    slice: str
    metric: str
    value: float
    rows: int
    # One of the task's protocols, for a ranking.
    protocol: str = ""


class EvaluateSettings(Settings):
    task: str
    # The study's metrics with a cutoff that the task does not compute by default.
    extra_metrics: tuple[str, ...] = ()
