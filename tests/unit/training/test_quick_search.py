import math

import pytest

from recproof.training.quick_search import search_grid


@pytest.mark.parametrize(
    ("optimum", "expected_trials"),
    [(3, [3, 4, 2]), (5, [3, 4, 5, 6]), (1, [3, 4, 2, 1]), (7, [3, 4, 5, 6, 7])],
)
def test_search_stops_one_step_after_the_minimum(optimum, expected_trials):
    trials = []

    def compute_loss(values):
        trials.append(values["x"])
        return abs(values["x"] - optimum)

    assert search_grid({"x": range(1, 8)}, [{"x": 3}], compute_loss) == {"x": optimum}
    assert trials == expected_trials


def test_search_continues_from_best_start_and_trains_it_once():
    trials = []

    def compute_loss(values):
        trials.append(values["x"])
        return {1: 0, 2: 1, 3: 5, 4: 3}[values["x"]]

    assert search_grid({"x": range(1, 5)}, [{"x": 4}, {"x": 2}, {"x": 3}], compute_loss) == {"x": 1}
    assert trials == [4, 2, 3, 1]


def test_default_wins_ties():
    assert search_grid({"x": [1, 2, 3]}, [{"x": 2}], lambda _: 0.5) == {"x": 2}


def test_search_passes_diverged_trials_and_tries_every_category():
    def compute_loss(values):
        return math.inf if values["x"] < 3 else {"a": 2, "b": 3, "c": 1}[values["mode"]]

    grid = {"x": [1, 2, 3], "mode": ["a", "b", "c"]}
    assert search_grid(grid, [{"x": 1, "mode": "a"}], compute_loss) == {"x": 3, "mode": "c"}
