"""The verdict rule's error rates, on simulated studies with a known true effect.

`pytest -s` prints each rate.
"""

from functools import cache

import numpy as np
import pyarrow as pa
import pytest

from recproof.data.splitting.partitions import assign_rows
from recproof.data.splitting.settings import Splitting
from recproof.evaluation.estimates import estimate_mean
from recproof.evaluation.verdicts import Effect, Sample
from recproof.reporting.findings import decide_verdict

USER_COUNT, ROW_COUNT, STUDY_COUNT = 300, 2000, 2000


def simulate_seeds(rng, seed_count, seed_deviation, has_fixed_users):
    """Simulate a tie, with random effects per user and per seed."""
    gains = rng.normal(size=(1 if has_fixed_users else seed_count, USER_COUNT))
    gains = gains + rng.normal(0, 0.3, (seed_count, USER_COUNT))
    gains += rng.normal(0, seed_deviation, (seed_count, 1))
    return Effect.from_difference(Sample.from_values(*zip(*map(estimate_mean, gains), strict=True)))


def simulate_folds(rng, folds, group_count):
    """Refit group means on two equally informative features, which tie in expectation."""
    users, features = (
        rng.integers(USER_COUNT, size=ROW_COUNT),
        rng.integers(group_count, size=(2, ROW_COUNT)),
    )
    ratings = np.linspace(-1, 1, group_count)[features].sum(0) + rng.normal(size=ROW_COUNT)
    ratings += rng.normal(0, 0.5, USER_COUNT)[users]
    values, influences = [], []
    for fold in folds:
        train, test, errors = fold["train"], fold["test"], []
        for groups in features:
            sums = np.bincount(groups[train], ratings[train], group_count)
            means = sums / np.bincount(groups[train], minlength=group_count).clip(1)
            errors.append(np.square(ratings[test] - means[groups[test]]))
        value, influence = estimate_mean(errors[0] - errors[1])
        values.append(value)
        influences.append(np.bincount(users[test], influence))
    return Effect.from_difference(Sample.from_values(values, influences))


@cache
def simulate_intervals(design, *parameters):
    """Return the intervals of tied studies. A planted gain shifts each of them by that gain."""
    rng = np.random.default_rng(0)
    if design == "seeds":
        return np.array([simulate_seeds(rng, *parameters).interval for _ in range(STUDY_COUNT)])
    fold_count, group_count = parameters
    table = pa.table({"user": np.zeros(ROW_COUNT)})
    folds = [assign_rows(table, Splitting(folds=True), seed) for seed in range(fold_count)]
    return np.array([simulate_folds(rng, folds, group_count).interval for _ in range(STUDY_COUNT)])


def measure_rate(intervals, verdicts, min_effect=0.0):
    rate = np.mean([decide_verdict(*interval, min_effect) in verdicts for interval in intervals])
    print(f"{'/'.join(verdicts)}: {rate:.4f}")
    return rate


def list_designs(repetition_count):
    return [
        *(
            ("seeds", repetition_count, deviation, has_fixed_users)
            for deviation in (0, 0.15, 0.3, 3)
            for has_fixed_users in (True, False)
        ),
        *(("folds", repetition_count, group_count) for group_count in (10, 100, 500)),
    ]


@pytest.mark.parametrize("design", list_designs(3) + list_designs(9), ids=str)
def test_at_most_6_percent_of_ties_are_decided(design):
    assert measure_rate(simulate_intervals(*design), ("holds", "reversed")) <= 0.06


@pytest.mark.parametrize("design", list_designs(3) + list_designs(9), ids=str)
def test_at_most_5_percent_of_gains_at_the_threshold_are_too_small(design):
    intervals = simulate_intervals(*design)
    # This threshold is the worst case, since nearly every interval below it includes 0.
    threshold = np.diff(intervals).mean() / 2
    assert measure_rate(intervals + threshold, ("too-small",), threshold) <= 0.05


@pytest.mark.parametrize(("sign", "verdict"), [(1, "holds"), (-1, "reversed")])
@pytest.mark.parametrize("design", list_designs(9), ids=str)
def test_at_least_95_percent_of_gains_of_twice_the_half_width_are_found(design, sign, verdict):
    intervals = simulate_intervals(*design)
    assert measure_rate(intervals + sign * np.diff(intervals).mean(), (verdict,)) >= 0.95
