"""Look up a package's modules by name without importing them, so their keys stay independent."""

import pkgutil
from importlib import import_module

from recproof.core.errors import format_unknown_name


def list_modules(package: str) -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(package).__path__)]


def check_name(category: str, name: str, package: str) -> str:
    if name not in list_modules(package):
        raise ValueError(format_unknown_name(category, name, list_modules(package)))
    return name
