"""Base classes of model settings. The planner imports them, so they do not import torch."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import PositiveInt, SerializeAsAny

from recproof.core.settings import Settings
from recproof.pretraining.step import Pretraining
from recproof.training.spaces import Space


class ModelSettings(Settings):
    """Settings of every model.

    The `Model` is defined in the same module as its `Settings`, or in that package's `model`.
    A string literal below a field describes it in the manual, and is not part of any key.
    """

    task: ClassVar[str]
    # The name in tables and messages. It defaults to the model's name, and is not inherited.
    display_name: ClassVar[str]
    # Whether the model, or a model in `get_bases()`, runs on torch and can therefore use a GPU.
    # True by default, so that a plugin without a declaration is assigned a device.
    uses_torch: ClassVar[bool] = True
    # The search space of tuning. The order of its keys determines the sampled values.
    space: ClassVar[Space] = {}
    # Ascending values of the main settings, which `compare` searches by default. They must not
    # affect `get_inputs()` or `get_bases()`.
    quick_space: ClassVar[Mapping[str, Sequence[Any]]] = {}
    # Joint values of settings that a quick search tries first. It continues from the best.
    quick_starts: ClassVar[Sequence[Mapping[str, Any]]] = ()
    # Overrides that bound the training time if the user has not asked for the model by name.
    quick_limits: ClassVar[Mapping[str, Any]] = {}
    # The settings that affect no weight. A quick search varies them without training again.
    prediction_settings: ClassVar[tuple[str, ...]] = ()
    # Whether `compare` trains the model only if `--models` names it.
    is_slow: ClassVar[bool] = False
    # Whether `compare` includes the model by default only if the lists include repeated items.
    needs_repeats: ClassVar[bool] = False
    # Whether training draws no random number, so that one run per split serves every seed.
    is_deterministic: ClassVar[bool] = False
    # The setting that names a base model, if a quick search selects that model on validation.
    selectable_base: ClassVar[str | None] = None
    # For each value of `needs()`, the overrides that apply if a data set does not provide it.
    without: ClassVar[dict[str, dict[str, Any]]] = {}

    # For each setting that release 1 lacked, the value that describes a run stored without it.
    legacy_values: ClassVar[Mapping[str, Any]] = {}

    # With `device: auto`, the number of training rows from which a torch model uses a GPU.
    min_gpu_rows: ClassVar[float] = 50_000

    epochs: PositiveInt = 1
    """The maximum number of epochs."""
    patience: PositiveInt = 3
    """Training stops after this many epochs without a better validation score."""

    def needs(self) -> tuple[str, ...]:
        """Return what the data set must provide in addition to the task's required columns."""
        return ()

    def get_inputs(self) -> dict[str, Pretraining]:
        """Return the pretraining steps whose outputs the model reads, by role."""
        return {}

    def get_bases(self) -> dict[str, str]:
        """Return the names of the models whose runs on the same split this one loads, by role."""
        return {}

    def check_base(self, base: Any) -> None:
        """Raise `ValueError` if `base`, the settings of a base model, are incompatible."""

    def get_skip_reason(self, user_count: int, item_count: int) -> str:
        """Return why the model cannot fit in memory on data of this size, or "" if it can."""
        return ""

    @property
    def leaks(self) -> bool:
        """Whether the inputs of a held-out row include the review text of that row."""
        return False

    @property
    def standardizes_targets(self) -> bool:
        """Whether the model trains on, and predicts, the z-scores of the task's targets."""
        return False

    @property
    def part_count(self) -> int:
        """The number of `train_epoch` calls, each followed by a validation, in one epoch."""
        return 1

    @classmethod
    def serves_task(cls, task: str) -> bool:
        """Return whether the model can be a row of a study of `task`."""
        return task == cls.task

    @classmethod
    def get_task_values(cls, task: str) -> dict[str, str]:
        """Return the field values with which an instance serves `task`."""
        return {}

    @classmethod
    def get_implementation_module(cls) -> str:
        is_package = hasattr(sys.modules[cls.__module__], "__path__")
        return cls.__module__ + ".model" * is_package


class RatingSettings(ModelSettings):
    task = "rating"


class StandardizedSettings(RatingSettings):
    """Settings of rating models whose results do not depend on the ratings' unit."""

    legacy_values = {"standardize": False}

    standardize: bool = True
    """Train on the ratings' z-scores, and convert predictions back. Penalties refer to z-scores."""

    @property
    def standardizes_targets(self) -> bool:
        return self.standardize


class TrainSettings(Settings):
    name: str
    model: SerializeAsAny[ModelSettings]
    seed: int


class SearchSettings(TrainSettings):
    trials: int
    searched: list[str]


class QuickSearchSettings(TrainSettings):
    grid: dict[str, list[Any]]
    starts: list[dict[str, Any]]
    # The models among which `selectable_base` is selected. See `get_candidate_role`.
    base_candidates: list[str]


# The role of the quick search whose result a further seed on the same split reuses.
FIRST_SEED_RUN = "first_seed"


def get_candidate_role(model: str) -> str:
    return f"candidate_{model}"
