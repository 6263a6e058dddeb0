"""Timing functions that both sides share."""

import statistics
import time
from collections.abc import Callable


def measure_seconds(
    function: Callable[[], object], clock: Callable[[], float] = time.perf_counter
) -> float:
    start_time = clock()
    function()
    return clock() - start_time


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    """Return this process's CPU time, which excludes the time that other processes run."""
    return measure_seconds(function, time.process_time)


def measure_warm_median(
    function: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Return the median seconds of `repeats` calls, after a warm-up call."""
    function()
    return statistics.median(measure_seconds(function, clock) for _ in range(repeats))


def measure_warm_cpu_median(function: Callable[[], object], repeats: int) -> float:
    return measure_warm_median(function, repeats, time.process_time)


def measure_stable_seconds(measure: Callable[[], float]) -> float:
    """Return `measure()`, or the minimum of five calls if it is at most 50 ms and thus noisy."""
    first = measure()
    return first if first > 0.05 else min(first, *(measure() for _ in range(4)))
