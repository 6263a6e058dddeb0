"""Finds tasks by name. The imports are lazy, so a job's key covers only the modules it names."""

import re
from importlib import import_module
from typing import Literal

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.tasks import list_task_names
from recproof.tasks.spec import Metric, TaskSpec


def get_task_module(name: str, module: Literal["spec", "runtime", "evaluation", "contract"]) -> str:
    return f"recproof.tasks.{name}.{module}"


def get_task_spec(name: str) -> TaskSpec:
    """Return the spec of the task `name`. Raise `RecproofError` if there is no such task."""
    try:
        spec: TaskSpec = import_module(get_task_module(name, "spec")).SPEC
    except ModuleNotFoundError:
        if name in list_task_names():
            raise
        raise RecproofError(format_unknown_name("task", name, list_task_names())) from None
    return spec


def list_task_specs() -> list[TaskSpec]:
    return sorted(map(get_task_spec, list_task_names()), key=lambda spec: spec.sort_index)


def find_metric(name: str) -> Metric:
    """A metric at an undeclared cutoff has the title of a declared one, with its own cutoff."""
    metrics = [metric for spec in list_task_specs() for metric in spec.metrics]
    stem, _, cutoff = name.partition("@")
    matches = [metric for metric in metrics if metric.name == name] + [
        metric._replace(name=name, title=re.sub(r"@\d+", f"@{cutoff}", metric.title))
        for metric in metrics
        if cutoff and metric.name.startswith(f"{stem}@")
    ]
    return next(iter(matches), Metric(name))


def get_metric_title(metric: str) -> str:
    return find_metric(metric).title or metric.upper()


def is_lower_better(metric: str) -> bool:
    return find_metric(metric).is_lower_better
