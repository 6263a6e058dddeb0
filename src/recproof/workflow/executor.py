"""The rules' bodies: each passes its job to a worker process, and records a failure."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from recproof.core.errors import RecproofError
from recproof.data.raw_files import RAW
from recproof.models.placement import select_device
from recproof.models.settings import TrainSettings
from recproof.planning.jobs import STAGES
from recproof.planning.source_digest import analyze_source
from recproof.workflow import raw_files
from recproof.workflow.gpus import GpuSlots, count_gpus
from recproof.workflow.job_runner import build_and_store
from recproof.workflow.progress import Progress
from recproof.workflow.resources import can_use_gpu
from recproof.workflow.session import Session
from recproof.workflow.snakemake_adapter import fail_job
from recproof.workflow.worker import call_in_subprocess

logger = logging.getLogger(__name__)


class Executor:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._job_names_by_error: dict[str, list[str]] = {}
        self._gpu_slots = GpuSlots(
            lambda: call_in_subprocess(Path(os.devnull), count_gpus),
            session.config.params.gpu_jobs,
        )
        self.progress = Progress(session.list_missing_jobs)

    def run_job(self, rule: str, output: Sequence[str], log: Sequence[str]) -> None:
        job = self._session.get_job(Path(output[0]))
        job_name = f"{rule} {job.directory.relative_to(STAGES[job.rule].directory)}"
        if isinstance(job.settings, TrainSettings):
            device = select_device(job.device, job.settings.model, job.inputs["split"])
            job = replace(job, device=device)
        slot = self._gpu_slots.acquire_device if can_use_gpu(job) else nullcontext
        with slot(job.device) as device, self.progress.track_job(job, job_name):
            job = replace(job, device=device)
            self._call_worker(job_name, log[0], build_and_store, job, analyze_source(job.modules))

    def fetch_file(self, rule: str, output: Sequence[str], log: Sequence[str]) -> None:
        path = Path(output[0])
        job_name = f"{rule} {path.relative_to(RAW)}"
        site = self._session.config.datasets[path.parent.name].crawl if rule == "crawl" else None
        logger.info(job_name)
        file = self._session.raw_files.files[path]
        if message := self._call_worker(job_name, log[0], raw_files.fetch_file, path, file, site):
            logger.info(message)

    def _call_worker[T](
        self, job_name: str, log_path: str, function: Callable[..., T], *arguments: Any
    ) -> T:
        try:
            return call_in_subprocess(Path(log_path), function, *arguments)
        except RecproofError as error:
            self._job_names_by_error.setdefault(str(error), []).append(job_name)
            # A cluster's node never calls `log_failures`.
            suffix = "" if self._session.snakemake.is_main_process else f": {error}"
            logger.error("Failed: %s (see %s)%s", job_name, log_path, suffix)
            fail_job()

    def log_failures(self) -> None:
        """Log each distinct error once, after the output of all jobs."""
        for message, (first_name, *other_names) in self._job_names_by_error.items():
            suffix = f" and {len(other_names)} more" if other_names else ""
            logger.error("Error in %s%s: %s", first_name, suffix, message)
