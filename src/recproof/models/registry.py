"""Finds models by name: bundled packages, entry points, and a workspace's plugin files."""

import pkgutil
import sys
import traceback
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from recproof import models
from recproof.core.catalogue import list_modules
from recproof.core.errors import RecproofError, format_unknown_name
from recproof.core.settings import check_is_name
from recproof.models import plugins
from recproof.models.settings import ModelSettings
from recproof.tasks import list_task_names

ENTRY_POINT_GROUP = "recproof.models"


def _list_subpackages(package: str) -> list[str]:
    modules = pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    return [module.name for module in modules if module.ispkg]


@cache
def _find_bundled_modules() -> dict[str, str]:
    """Map names to packages. A plain module beside them holds shared code, and is no model."""
    tasks = set(list_task_names(include_plugins=False))
    return {
        module.rpartition(".")[2]: module
        for package in _list_subpackages(models.__name__)
        if package.rpartition(".")[2] in tasks
        for module in _list_subpackages(package)
    }


@cache
def _find_entry_point_modules() -> dict[str, str]:
    return {point.name: point.module for point in entry_points(group=ENTRY_POINT_GROUP)}


def _find_plugin_modules() -> dict[str, str]:
    """Map names to the modules of entry points and of the workspace's files."""
    modules: dict[str, str] = {}
    file_modules = {
        name: f"{plugins.__name__}.{name}"
        for name in list_modules(plugins.__name__)
        if not name.startswith("_")
    }
    for name, module in [*_find_entry_point_modules().items(), *file_modules.items()]:
        is_file = name in file_modules
        check_is_name(name, f"{plugins.PLUGIN_DIRECTORY}/{name}.py" if is_file else module)
        if modules.setdefault(name, module) != module:
            raise RecproofError(f"two models are called {name}: {modules[name]} and {module}")
    return modules


def list_model_modules() -> dict[str, str]:
    """Map the name of every available model to the module that defines its `Settings`.

    A plugin replaces the bundled model of the same name.
    """
    return _find_bundled_modules() | _find_plugin_modules()


def get_model_summary(model: str) -> str:
    """Return the first line of the docstring of the model's module."""
    return (sys.modules[get_settings_class(model).__module__].__doc__ or "").partition("\n")[0]


def get_display_name(model: str) -> str:
    """Return the `display_name` that the model's own class declares, or else `model`."""
    display_name: str = vars(get_settings_class(model)).get("display_name", model)
    return display_name


def replaces_bundled(model: str) -> bool:
    return model in _find_bundled_modules() and not is_bundled(model)


def is_bundled(model: str) -> bool:
    """Return whether `model` names a bundled model that no plugin replaces."""
    return (
        model in _find_bundled_modules()
        and model not in _find_entry_point_modules()
        and model not in list_modules(plugins.__name__)
    )


def get_settings_class(model: str, location: str = "models") -> type[ModelSettings]:
    """Import the `Settings` of `model`. Error messages start with `location`."""
    modules = _find_bundled_modules() if is_bundled(model) else list_model_modules()
    return _import_settings_class(model, modules, location)


def get_run_settings_class(record: Mapping[str, Any]) -> type[ModelSettings]:
    """Import the `Settings` that a run was trained with, whatever its name resolves to now."""
    model = record["settings"]["name"]
    # Only the record of a plugin's run has the digest `code`.
    if "code" not in record and model in _find_bundled_modules():
        return _import_settings_class(model, _find_bundled_modules(), "models")
    if is_bundled(model):
        raise RecproofError(
            f"this run was trained with the plugin {plugins.PLUGIN_DIRECTORY}/{model}.py, which "
            f"is missing. The bundled model {model} cannot load its weights."
        )
    return get_settings_class(model)


def _import_settings_class(
    model: str, modules: Mapping[str, str], location: str
) -> type[ModelSettings]:
    if model not in modules:
        raise RecproofError(
            f"{location}: {format_unknown_name('model', model, modules)}\n"
            f"`recproof new model NAME` writes a plugin to {plugins.PLUGIN_DIRECTORY}/NAME.py."
        )
    try:
        module = import_module(modules[model])
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
        source_line = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
        raise RecproofError(f"the model {model} cannot be loaded{source_line}: {error}") from None
    if not isinstance(getattr(module, "Settings", None), type):
        raise RecproofError(f"the model {model}: {module.__file__} must define a class `Settings`")
    settings_class: type[ModelSettings] = module.Settings
    if not (issubclass(settings_class, ModelSettings) and hasattr(settings_class, "task")):
        raise RecproofError(
            f"the model {model}: its `Settings` must extend the base class of a task, such as "
            "ListSettings, RatingSettings, ClickSettings or NextItemSettings"
        )
    if settings_class.get_implementation_module() == module.__name__ and not hasattr(
        module, "Model"
    ):
        raise RecproofError(f"the model {model}: {module.__file__} must define a class `Model`")
    return settings_class
