"""The contract tests. What depends on the task is in that task's `contract` module."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pytest

from recproof.core.artifacts import RECORD
from recproof.core.errors import RecproofError
from recproof.core.settings import validate_settings
from recproof.data.sample_splits import copy_split
from recproof.models.plugins import set_plugin_workspace
from recproof.models.registry import get_settings_class
from recproof.models.runs import Run
from recproof.tasks.contract import TaskContract
from recproof.tasks.registry import get_task_module
from recproof.testing.runs import (
    NO_VALUES,
    BaseValues,
    predict_test_rows,
    prepare_inputs,
    save_run,
    train_model,
)
from recproof.training.checkpoints import INTERVAL_VARIABLE
from recproof.training.loop import History


@dataclass(frozen=True)
class ModelCase:
    """A model and the settings with which it is tested.

    Attributes:
        model: The model's name.
        settings: Overrides of its defaults, such as small sizes.
        variant: A suffix of the test ids, for several cases of one model.
        base_settings: Overrides by model name, for the models whose runs it loads.
        min_effect: Replaces the task's threshold in `test_learns_planted_effect`.
        is_resumable: False if an interrupted training restarts, as it does without `carried`.
    """

    model: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    variant: str = ""
    base_settings: BaseValues = field(default_factory=dict)
    min_effect: float | None = None
    is_resumable: bool = True

    @property
    def task(self) -> str:
        return get_settings_class(self.model).model_validate(self.settings).task

    @property
    def test_id(self) -> str:
        return "-".join(filter(None, [self.task, self.model, self.variant]))

    def train_model(self, split: Path) -> Run:
        settings_class = get_settings_class(self.model)
        settings = validate_settings(settings_class, dict(self.settings), self.model)
        return train_model(settings, split, base_values=self.base_settings)


class Splits(NamedTuple):
    original: Path
    # The same split with different test targets.
    scrambled: Path


class InterruptedTrainingError(Exception):
    """Raised by a callback, to simulate a killed process."""


def load_contract(task: str) -> TaskContract:
    module = get_task_module(task, "contract")
    if find_spec(module) is None:
        raise RecproofError(f"the task {task} has no contract: {module} must define CONTRACT")
    contract: TaskContract = import_module(module).CONTRACT
    return contract


def create_splits(task: str, directory: Path) -> Splits:
    contract = load_contract(task)
    (directory / "original").mkdir()
    split = contract.create_split(directory / "original")
    return Splits(split, copy_split(split, directory / "scrambled", contract.scramble_targets))


def find_leaks(run: Run, scrambled_split: Path, base_values: BaseValues = NO_VALUES) -> set[str]:
    """Retrain on `scrambled_split`, and return which results differ from those of `run`."""
    runs = run, train_model(run.settings, scrambled_split, base_values=base_values)
    select_predictions = load_contract(run.settings.task).select_invariant_predictions
    inputs, other_inputs = (prepare_inputs(r.settings, r.split, base_values) for r in runs)
    weights, other_weights = (r.model.get_weights() for r in runs)
    predictions, other_predictions = (
        select_predictions(predict_test_rows(r), run.split) for r in runs
    )
    is_equal = {
        "pretraining": all(
            path.read_bytes() == (other_inputs[role] / path.name).read_bytes()
            for role in run.settings.get_inputs()
            for path in inputs[role].iterdir()
            if path.name != RECORD
        ),
        "weights": all(np.array_equal(weights[name], other_weights[name]) for name in weights),
        "predictions": np.array_equal(predictions, other_predictions),
    }
    return {name for name in is_equal if not is_equal[name]}


def _interrupt_second_epoch(history: History) -> None:
    if len(history.curve) == 2:
        raise InterruptedTrainingError


class ModelContract:
    """The tests that every model must pass. A subclass named `Test...` lists the cases.

    Attributes:
        cases: The models to test, of any tasks.
        workspace: The workspace whose plugins the cases name, if they name any.
    """

    cases: ClassVar[Sequence[ModelCase]]
    workspace: ClassVar[str | Path | None] = None

    @classmethod
    def _activate_workspace(cls) -> None:
        if cls.workspace is not None:
            set_plugin_workspace(Path(cls.workspace))

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "case" in metafunc.fixturenames:
            self._activate_workspace()
            ids = [case.test_id for case in self.cases]
            metafunc.parametrize("case", self.cases, ids=ids, scope="class")

    @pytest.fixture(scope="class")
    @classmethod
    def get_splits(cls, tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], Splits]:
        """Return a function of the task, so that its cases reuse one split and its pretraining."""
        cls._activate_workspace()
        return cache(lambda task: create_splits(task, tmp_path_factory.mktemp(task)))

    @pytest.fixture(scope="class")
    @classmethod
    def run(cls, case: ModelCase, get_splits: Callable[[str], Splits]) -> Run:
        return case.train_model(get_splits(case.task).original)

    def test_test_targets_do_not_leak(
        self, case: ModelCase, run: Run, get_splits: Callable[[str], Splits]
    ) -> None:
        """It also fails if training is not reproducible from its seed."""
        assert find_leaks(run, get_splits(case.task).scrambled, case.base_settings) == set()

    def test_prediction_is_independent_of_other_queries(
        self, case: ModelCase, run: Run, tmp_path: Path
    ) -> None:
        load_contract(case.task).check_query_independence(run, tmp_path)

    def test_learns_planted_effect(self, case: ModelCase, run: Run) -> None:
        contract = load_contract(case.task)
        min_effect = contract.min_effect if case.min_effect is None else case.min_effect
        effect = contract.measure_planted_effect(run, predict_test_rows(run))
        assert effect > min_effect

    def test_saved_run_predicts_identically(
        self, case: ModelCase, run: Run, tmp_path: Path
    ) -> None:
        save_run(case.model, run, tmp_path, case.base_settings)
        np.testing.assert_array_equal(predict_test_rows(Run.open(tmp_path)), predict_test_rows(run))

    def test_scores_unknown_inputs(self, case: ModelCase, run: Run) -> None:
        load_contract(case.task).check_unknown_inputs(run)

    def test_interrupted_training_resumes_exactly(
        self, case: ModelCase, run: Run, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        monkeypatch.setenv(INTERVAL_VARIABLE, "0")
        limits = {"epochs": min(run.settings.epochs, 3), "patience": 3}
        settings, checkpoint = run.settings.model_copy(update=limits), tmp_path / "checkpoint"
        inputs = prepare_inputs(settings, run.split, case.base_settings)
        uninterrupted, interrupted, resumed = (Run(settings, inputs, 0) for _ in range(3))
        with suppress(InterruptedTrainingError):
            interrupted.fit(checkpoint, _interrupt_second_epoch)
        if case.is_resumable and type(settings)().epochs > 1:
            assert checkpoint.exists(), "declare Model.carried, or pass is_resumable=False"
        assert uninterrupted.fit().curve == resumed.fit(checkpoint).curve
        np.testing.assert_array_equal(predict_test_rows(resumed), predict_test_rows(uninterrupted))
