"""One package per task: bundled ones, and plugins under a workspace's `workflow/tasks/`."""

import pkgutil
from collections.abc import Callable, Collection
from importlib import import_module
from pathlib import Path
from typing import Any

PLUGIN_DIRECTORY = Path("workflow/tasks")


def set_plugin_workspace(workspace: Path) -> None:
    """Make the workspace's tasks importable as subpackages. Bundled tasks take precedence."""
    __path__[1:] = [str((workspace / PLUGIN_DIRECTORY).resolve())]


def list_task_names(include_plugins: bool = True) -> list[str]:
    directories = __path__ if include_plugins else __path__[:1]
    return [module.name for module in pkgutil.iter_modules(directories) if module.ispkg]


def create_lazy_getattr(package: str, names: Collection[str]) -> Callable[[str], Any]:
    """Return a module `__getattr__` that imports `names` from the `runtime` of `package`.

    An eager import would load NumPy whenever the planner imports the package's `spec`.
    """

    def get_attribute(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.runtime"), name)

    return get_attribute
