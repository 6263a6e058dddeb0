"""Resolves a row to a model's settings by merging all layers of overrides."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from recproof.core.errors import RecproofError
from recproof.core.settings import validate_settings
from recproof.core.yaml_files import merge_mappings
from recproof.models.registry import get_settings_class, replaces_bundled
from recproof.models.settings import ModelSettings
from recproof.planning.params import ModelOverrides
from recproof.planning.study import Row, Study
from recproof.tasks.registry import get_task_spec

Values = dict[str, Any]


@dataclass(frozen=True)
class Resolved:
    name: str
    settings: ModelSettings
    bases: dict[str, "Resolved"]
    # The user's overrides that take effect in this model or its bases.
    changes: list[str]
    # The settings in its search space that neither the user nor the row overrides.
    searched: list[str]

    def find_missing_inputs(self, provided: Collection[str]) -> list[str]:
        columns = get_task_spec(self.settings.task).required_columns
        return [name for name in (*columns, *self.settings.needs()) if name not in provided]


def resolve_model(
    model: str,
    row_values: Values,
    location: str,
    users: Mapping[str, Values | None] = {},
    defaults: Callable[[str], Values] = lambda _: {},
    base_values: Mapping[str, Values] = {},
    task: str | None = None,
) -> Resolved:
    """Merge the settings of `model`: `row_values` override `users`, which override `defaults`.

    A model that serves several tasks is resolved for `task`, and so are its bases.
    """
    user_values = users.get(model) or {}
    settings_class = get_settings_class(model, location)
    task_values = settings_class.get_task_values(task) if task else {}
    values = merge_mappings(defaults(model), user_values, row_values, task_values)
    settings = validate_settings(settings_class, values, location)
    bases = {
        role: resolve_model(
            base, base_values.get(base, {}), location, users, defaults, base_values, settings.task
        )
        for role, base in settings.get_bases().items()
    }
    changes = [
        f"{model}.{name} = {value}" for name, value in user_values.items() if name not in row_values
    ]
    for base in bases.values():
        changes += base.changes
        try:
            settings.check_base(base.settings)
        except ValueError as error:
            raise RecproofError(f"{location}: {error}") from None
    searched = [name for name in settings.space if name not in user_values | row_values]
    return Resolved(model, settings, bases, changes, searched)


def resolve_row(
    study: Study, label: str, dataset: str, users: ModelOverrides, output: str, point: Values
) -> Resolved:
    row, location = study.rows[label], f"{study.title}, row '{label}'"
    if replaces_bundled(row.model):
        location += f", where your plugin {row.model} replaces the bundled model of that name"
    output_values = study.outputs[output].models

    def get_defaults(model: str) -> Values:
        layers = (study.models, study.dataset_models.get(dataset, {}))
        model_row = row if model == row.model else Row(model=model)
        tuned_values = _find_tuned_values(study, dataset, label, model_row)
        return merge_mappings(*(layer.get(model) or {} for layer in layers), tuned_values)

    row_values = merge_mappings(row.settings, output_values.get(row.model, {}), point)
    resolved = resolve_model(
        row.model, row_values, location, users, get_defaults, output_values, study.task
    )
    if resolved.settings.task != study.task:
        raise RecproofError(
            f"{location}: {row.model} does not serve the {study.task} task, but the "
            f"{resolved.settings.task} task. `recproof models` lists each task's models."
        )
    if resolved.settings.leaks and not row.leakage:
        raise RecproofError(
            f"{location}: these settings let {row.model} read the reviews that it is tested on. "
            "Only a study's row with `leakage: true` may do that."
        )
    return resolved


def _find_tuned_values(study: Study, dataset: str, label: str, row: Row) -> Values:
    """Return the tuned settings of `row`, or of the most specific tuned row that it varies."""
    tuned = study.tuned.datasets.get(dataset, {}) if study.tuned else {}
    matches = [
        name
        for name, other in study.rows.items()
        if name in tuned
        and other.model == row.model
        and all(row.settings.get(key) == value for key, value in other.settings.items())
    ]
    nearest = max(matches, key=lambda n: (n == label, len(study.rows[n].settings)), default="")
    return tuned.get(nearest, {})
