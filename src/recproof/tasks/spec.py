"""The declaration of a task. The planner reads it, so it imports no numerical library."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from recproof.data.settings import Cleaning, Dataset

AUC_MIN_EFFECT = 0.005


class Metric(NamedTuple):
    name: str
    # The name in captions. The default is `name` in upper case.
    title: str = ""
    is_lower_better: bool = False
    # The smallest gain that matters. If 0, it is `relative_min_effect` of the baseline's score.
    min_effect: float = 0.0
    relative_min_effect: float = 0.01

    def compute_min_effect(self, baseline_score: float) -> float:
        return self.min_effect or self.relative_min_effect * abs(baseline_score)


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    """The `SPEC` of a task's `spec` module. No field is part of a training key."""

    # The name of the task's package.
    name: str
    # Tasks are listed in ascending order of this value.
    sort_index: int = 100

    # What every model of the task needs, among `Dataset.provides`.
    required_columns: tuple[str, ...] = ()
    # The key of `Dataset.refused` under which custom data says why it is unsupported.
    requirement: str = "interactions"
    # Returns the fields of `Cleaning` that the task overrides.
    get_cleaning_rules: Callable[[Dataset], Mapping[str, Any]]
    # Whether models read a user's earlier events, which needs a complete split by time.
    uses_histories: bool = False
    # Whether models score a user from a set of events in any order, and so can score a new user.
    folds_in_histories: bool = False
    # Whether models with `ListSettings` can be rows. See `Task.adapt_to_list_models`.
    accepts_list_models: bool = False
    # Whether the split must hold sampled negatives.
    uses_negatives: bool = False

    metrics: tuple[Metric, ...]
    # The metrics that a study may also name with any cutoff, as in `hr@20`.
    cutoff_metrics: tuple[str, ...] = ()
    slices: tuple[str, ...] = ("all",)
    # The candidate sets of a ranking task.
    protocols: tuple[str, ...] = ()
    # The metric and the protocol by which a model is selected.
    main_score: tuple[str, str]
    validation_loss_title: str
    default_trial_count: int = 12

    # The remaining fields configure `compare` and `fit`. This one holds fields of `Splitting`.
    default_split: Mapping[str, Any]
    # Whether all seeds share the first seed's split, unless its order is `random`.
    shares_time_split: bool = False
    # A trivial model, and the baseline that every other model is tested against.
    baselines: tuple[str, str]
    # An output of a study file, without its rows.
    default_table: Mapping[str, Any]
    # Further tables by name, each as overrides of `default_table`.
    extra_tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # Returns the report's sentences on the method, for the data sets by name.
    describe_method: Callable[[Mapping[str, Dataset]], list[str]] = lambda _: []
    # The synthetic data sets on which `check-gpu` trains the task's models.
    synthetic_datasets: tuple[str, ...] = ()

    @property
    def display_name(self) -> str:
        """The spelling on the command line."""
        return self.name.replace("_", "-")

    @property
    def metric_names(self) -> tuple[str, ...]:
        return tuple(metric.name for metric in self.metrics)

    def select_extra_metrics(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return those of `names` that are valid cutoff metrics and are not always computed."""
        patterns = [f"{re.escape(metric)}@[1-9][0-9]{{0,8}}" for metric in self.cutoff_metrics]
        extra_names = sorted(set(names) - set(self.metric_names))
        return tuple(name for name in extra_names if any(re.fullmatch(p, name) for p in patterns))

    def get_cleaning_settings(self, dataset: Dataset, language: str | None = None) -> Cleaning:
        """Combine the data set's settings with the task's rules and a study's `language`."""
        values = {name: getattr(dataset, name) for name in Cleaning.model_fields}
        values["language"] = language or dataset.language
        return Cleaning(**values | dict(self.get_cleaning_rules(dataset)))

    def get_unsupported_reason(self, dataset: Dataset) -> str | None:
        return dataset.refused.get(self.requirement)


BASKET_RULE = (
    "Rows of one user with one timestamp stay in one partition and are not each other's history."
)
