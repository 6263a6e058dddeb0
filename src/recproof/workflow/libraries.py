"""Slow lookups on the machine and its libraries. A job inherits the fork server's."""

import platform
import re
import sys
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import ThreadpoolController

RECORDED_LIBRARIES = ("numba", "numpy", "optuna", "pyarrow", "scipy", "torch")

get_version = cache(version)


@cache
def get_processor_name() -> str:
    path = Path("/proc/cpuinfo")
    match = path.exists() and re.search(r"model name\s*: (.+)", path.read_text())
    return match[1] if match else platform.machine()


def get_thread_pools() -> ThreadpoolController:
    """Return the thread pools of the loaded libraries. Any new import invalidates the cache."""
    return _find_thread_pools(frozenset(m for m in sys.modules if not m.startswith("recproof.")))


@lru_cache(maxsize=1)
def _find_thread_pools(_module_names: frozenset[str]) -> ThreadpoolController:
    return ThreadpoolController()


def fill_caches() -> None:
    for name in sys.modules.keys() & set(RECORDED_LIBRARIES):
        get_version(name)
    get_processor_name()
    get_thread_pools()
