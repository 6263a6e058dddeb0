import math

import pytest

from recproof.models.registry import get_settings_class, list_model_modules
from recproof.testing.suite import InterruptedTrainingError
from recproof.training.loop import DivergenceError, History
from recproof.training.search import find_best_trial, run_search
from recproof.training.spaces import LogBetween

SPACE, FIRST = {"rate": LogBetween(1e-4, 1), "size": [8, 16]}, {"rate": 5.0, "size": 4}


def train_trial(trial_index, values, callback):
    """The best rate is 0.01."""
    history = History()
    for epoch in range(1, 9):
        loss = (math.log10(values["rate"]) + 2) ** 2 + 1 / epoch
        history.curve.append({"epoch": epoch, "validation": loss})
        history.best_epoch = epoch
        callback(history)
    return history.best_loss, history


def test_the_initial_settings_come_first_and_the_search_finds_better_ones(tmp_path):
    trials = run_search(SPACE, FIRST, 12, train_trial, tmp_path / "journal")
    assert (len(trials), trials[0]["settings"]) == (12, FIRST)
    assert 0.003 < trials[find_best_trial(trials)]["settings"]["rate"] < 0.03
    assert "pruned" in {trial["outcome"] for trial in trials}


def test_even_three_trials_try_both_halves_of_each_range(tmp_path):
    _, *tried = (
        trial["settings"] for trial in run_search(SPACE, FIRST, 3, train_trial, tmp_path / "j")
    )
    assert {settings["rate"] for settings in tried} == {0.001, 0.1}
    assert {settings["size"] for settings in tried} == {8, 16}


def test_a_resumed_search_equals_an_unbroken_one(tmp_path):
    tried = []

    def kill_sixth_trial(trial_index, values, callback):
        tried.append(trial_index)
        if len(tried) == 6:
            raise InterruptedTrainingError
        return train_trial(trial_index, values, callback)

    with pytest.raises(InterruptedTrainingError):
        run_search(SPACE, FIRST, 8, kill_sixth_trial, tmp_path / "journal")
    resumed = run_search(SPACE, FIRST, 8, kill_sixth_trial, tmp_path / "journal")
    assert resumed == run_search(SPACE, FIRST, 8, train_trial, tmp_path / "other")
    assert tried == [0, 1, 2, 3, 4, 5, 5, 6, 7]


def test_a_trial_that_diverges_is_spent_and_never_chosen(tmp_path):
    def diverge_above_one(trial_index, values, callback):
        if values["rate"] > 1:
            raise DivergenceError
        return train_trial(trial_index, values, callback)

    trials = run_search(SPACE, FIRST, 2, diverge_above_one, tmp_path / "journal")
    assert (trials[0]["outcome"], find_best_trial(trials)) == ("diverged", 1)


@pytest.mark.parametrize("model", list_model_modules())
def test_every_end_of_a_models_space_is_a_valid_setting(model):
    settings_class = get_settings_class(model)
    for name, values in settings_class.space.items():
        assert [getattr(settings_class(**{name: value}), name) for value in values] == list(values)
