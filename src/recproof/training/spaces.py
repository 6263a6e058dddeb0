"""Search spaces: the ranges from which tuning samples settings."""

from typing import Any, NamedTuple


class Between(NamedTuple):
    """A uniform distribution from `low` to `high`."""

    low: float
    high: float


class LogBetween(NamedTuple):
    """A log-uniform distribution from `low` to `high`."""

    low: float
    high: float


Space = dict[str, Between | LogBetween | list[Any]]

PENALTY = LogBetween(1, 1000)
PENALTIES: Space = {"user_penalty": PENALTY, "item_penalty": PENALTY}
PENALTY_GRID = [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0]
# Factors vanish when the product of the two penalties is too high, so these must move together.
JOINT_PENALTIES = [dict.fromkeys(PENALTIES, penalty) for penalty in (100.0, 12.0, 5.0, 2.0)]
DROPOUT = Between(0, 0.5)
