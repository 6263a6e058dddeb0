"""Regenerates the tables of recommender papers, and checks their claims."""

from importlib import import_module
from typing import Any

# Loaded at their first use, since every job and every command imports this file.
_HOMES = {
    "fit": "serving.fitting",
    "load": "serving.loading",
    "load_vectors": "serving.vectors",
    "Trained": "serving.trained",
    "RecproofError": "core.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'recproof' has no attribute '{name}'")
    return getattr(import_module(f"recproof.{_HOMES[name]}"), name)
