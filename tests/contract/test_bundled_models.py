"""Every bundled model passes the contract tests of its task."""

import numpy as np
import pytest
from model_cases import create_case, list_cases

from recproof.tasks import list_task_names
from recproof.tasks.contract import TaskContract
from recproof.testing import ModelContract
from recproof.testing.runs import predict_test_rows
from recproof.testing.suite import find_leaks, load_contract


@pytest.mark.slow
class TestBundledModels(ModelContract):
    cases = list_cases()

    def test_leak_test_detects_the_leakage_row(self, get_splits):
        split, scrambled_split = get_splits("rating")
        run = create_case("deepconn", target_review="both").train_model(split)
        assert find_leaks(run, scrambled_split) == {"predictions"}

    def test_mean_predicts_the_mean_training_rating(self, get_splits):
        run = create_case("mean").train_model(get_splits("rating").original)
        np.testing.assert_allclose(predict_test_rows(run), run.training.rating.mean())

    def test_alwaysclick_has_an_auc_of_one_half(self, get_splits):
        run = create_case("alwaysclick").train_model(get_splits("click").original)
        assert load_contract("click").measure_planted_effect(run, predict_test_rows(run)) == 0.5


@pytest.mark.parametrize("task", list_task_names(include_plugins=False))
def test_every_task_has_a_contract(task):
    assert isinstance(load_contract(task), TaskContract)
