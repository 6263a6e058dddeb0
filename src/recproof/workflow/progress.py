"""Reports each starting job, the number of finished jobs and the estimated remaining time."""

import logging
import os
import statistics
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from recproof.core.artifacts import Job

logger = logging.getLogger(__name__)

# `recproof run` sets it. On a terminal, one progress bar then replaces the jobs' lines.
BAR_VARIABLE = "RECPROOF_PROGRESS_BAR"
_BAR_FORMAT = "{bar:30} {n_fmt}/{total_fmt} {elapsed} {desc}"
_DEFAULT_JOB_SECONDS = 1.0


def _list_timing_groups(job: Job[Any]) -> list[object]:
    """Return the job's groups, most specific first: model and data set, model, rule."""
    return [job.directory.parent, (job.rule, job.directory.parent.name), job.rule]


class Progress:
    def __init__(self, list_missing_jobs: Callable[[], list[Job[Any]]]) -> None:
        self.concurrency = 1
        self._list_missing_jobs = list_missing_jobs
        self._finished_directories: set[Path] = set()
        self._remaining_jobs: dict[Path, Job[Any]] = {}
        self._durations: dict[object, list[float]] = defaultdict(list)
        self._lock = threading.Lock()
        self._bar: Any = None

    def estimate_remaining_seconds(self) -> float:
        means = {group: statistics.fmean(values) for group, values in self._durations.items()}
        estimates = (
            next(filter(None, map(means.get, _list_timing_groups(job))), _DEFAULT_JOB_SECONDS)
            for job in self._remaining_jobs.values()
        )
        return sum(estimates) / self.concurrency

    @contextmanager
    def track_job(self, job: Job[Any], job_name: str) -> Iterator[None]:
        with self._lock:
            if job.directory not in self._remaining_jobs:
                self._remaining_jobs = {
                    missing_job.directory: missing_job
                    for missing_job in (job, *self._list_missing_jobs())
                    if missing_job.directory not in self._finished_directories
                }
            self._report_start(job_name)
        start_time = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                self._finished_directories.add(job.directory)
                self._remaining_jobs.pop(job.directory, None)
                for group in _list_timing_groups(job):
                    self._durations[group].append(time.monotonic() - start_time)

    def _report_start(self, job_name: str) -> None:
        finished_count, seconds = len(self._finished_directories), self.estimate_remaining_seconds()
        total_count = finished_count + len(self._remaining_jobs)
        duration = f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds:.0f} s"
        estimate = f"about {duration} left"
        if BAR_VARIABLE in os.environ and sys.stderr.isatty():
            if self._bar is None:
                self._bar = tqdm(total=total_count, bar_format=_BAR_FORMAT, leave=False)
            self._bar.n, self._bar.total = finished_count, total_count
            self._bar.set_description_str(f"{estimate}, {job_name.rpartition('/')[0]}")
        else:
            logger.info("%s (%d of %d done, %s)", job_name, finished_count, total_count, estimate)

    def close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
