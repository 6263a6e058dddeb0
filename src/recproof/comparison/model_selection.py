"""Which models a data set supports, and with which settings."""

from typing import Any

from recproof.core.errors import RecproofError
from recproof.core.yaml_files import merge_mappings
from recproof.data.settings import Dataset
from recproof.models.registry import (
    get_display_name,
    get_settings_class,
    is_bundled,
    list_model_modules,
)
from recproof.planning.rows import Resolved, resolve_model
from recproof.tasks.registry import get_task_spec

DEFAULT_TASK = "top_n"
# Above this many items, a softmax over all of them is most of the training time.
MAX_FULL_SOFTMAX_ITEMS = 3000
_INPUT_DESCRIPTIONS = {
    "text": "review texts (see --text)",
    "context": "contexts (see --context)",
    "titles": "items' titles (see --items)",
    "attributes": "items' attributes (see --items)",
    "triples": "a graph (see --triples)",
}


def get_adapted_settings(model: str, dataset: Dataset) -> dict[str, Any]:
    """Return the overrides of the model's defaults that `dataset` requires."""
    settings_class = get_settings_class(model)
    values = merge_mappings(
        *(
            overrides
            for need, overrides in settings_class.without.items()
            if need not in dataset.provides
        )
    )
    is_large = dataset.items > MAX_FULL_SOFTMAX_ITEMS and "softmax" in settings_class.model_fields
    return values | ({"softmax": "sampled"} if is_large and is_bundled(model) else {})


def resolve_for_dataset(
    model: str, dataset: Dataset, overrides: dict[str, Any], task: str | None = None
) -> Resolved:
    resolved = resolve_model(
        model,
        overrides,
        model,
        defaults=lambda name: get_adapted_settings(name, dataset),
        task=task,
    )
    if resolved.settings.leaks:
        raise RecproofError(f"these settings let {model} read the reviews that it predicts")
    if missing_inputs := resolved.find_missing_inputs(dataset.provides):
        description = _INPUT_DESCRIPTIONS.get(missing_inputs[0], missing_inputs[0])
        raise RecproofError(f"{get_display_name(model)} needs {description}")
    if "triples" in resolved.settings.needs() and (reason := dataset.refused.get("triples")):
        raise RecproofError(f"{get_display_name(model)} needs a graph of more items: {reason}")
    return resolved


def list_supported_models(task: str, dataset: Dataset) -> tuple[list[str], dict[str, str]]:
    """Return the supported models, baselines first, and the reason for each other one."""
    supported, unsupported = [], {}
    for model in dict.fromkeys([*get_task_spec(task).baselines, *list_model_modules()]):
        if get_settings_class(model).serves_task(task):
            try:
                supported.append(resolve_for_dataset(model, dataset, {}, task).name)
            except RecproofError as error:
                unsupported[model] = str(error)
    return supported, unsupported


def list_default_models(task: str, dataset: Dataset, has_repeats: bool) -> list[str]:
    """Return the supported models that a comparison trains unless `--models` names others."""
    classes = {name: get_settings_class(name) for name in list_supported_models(task, dataset)[0]}
    names = [
        name
        for name, settings_class in classes.items()
        if not settings_class.is_slow and (has_repeats or not settings_class.needs_repeats)
    ]
    # A blend comes last, so that its base model wins a tie.
    return sorted(names, key=lambda name: classes[name].selectable_base is not None)
