"""Importing this builds numba's tables of types and operations, which each job would otherwise."""

from numba.core.registry import cpu_target

cpu_target.target_context.refresh()
