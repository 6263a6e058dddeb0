"""The state of one Snakemake invocation: its configuration, plan and workspace lock."""

import atexit
import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from recproof.core.artifacts import Job
from recproof.core.errors import RecproofError
from recproof.core.log_handlers import log_to_terminal
from recproof.models.plugins import PLUGIN_DIRECTORY, set_plugin_workspace
from recproof.planning import hashes
from recproof.planning.config import Config, read_config
from recproof.planning.jobs import RULE_NAMES
from recproof.planning.planner import Planner
from recproof.workflow.lock import lock_workspace
from recproof.workflow.private_files import exclude_private_files
from recproof.workflow.raw_files import RawFileIndex
from recproof.workflow.repair import repair_workspace
from recproof.workflow.snakemake_adapter import SnakemakeAdapter

logger = logging.getLogger(__name__)


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Replace an expected error's traceback with a one-line message."""
    try:
        yield
    except (RecproofError, OSError) as error:
        sys.exit(f"Error: {error}")


class Session:
    """Nothing is written before `planner` is first used, when the mode of operation is known."""

    def __init__(self, snakemake: SnakemakeAdapter, command_line: dict[str, Any]) -> None:
        # Collections, including those at exit, would traverse every imported module.
        gc.freeze()
        atexit.register(gc.freeze)
        log_to_terminal()
        set_plugin_workspace(Path())
        hashes.CACHE.defer_writes()
        # Importing a plugin would write its bytecode into the workspace.
        self._dont_write_bytecode = sys.dont_write_bytecode
        sys.dont_write_bytecode |= PLUGIN_DIRECTORY.is_dir()
        self.snakemake, self._command_line = snakemake, command_line
        self._lock: IO[str] | None = None
        # The jobs of each study that the invocation's targets require.
        self.requested_reports: dict[str, list[Job[Any]]] = {}
        self.requested_searches: dict[str, list[Job[Any]]] = {}
        self._missing_paths: set[Path] = set()
        with exit_on_error():
            self.config = self._read_config()
        self.raw_files = RawFileIndex(self.config)

    def _read_config(self) -> Config:
        workflow_directory = self.snakemake.base_directory / "workflow"
        try:
            # The rule `adopt` imports custom data, so no job is built here.
            config = read_config(workflow_directory, self._command_line, lambda _: None)
        except RecproofError:
            if not self.snakemake.is_dry_run:
                exclude_private_files(Path(), self._command_line)
            raise
        if reserved_names := {"all", "tune", *RULE_NAMES}.intersection(config.studies):
            raise RecproofError(
                f"a study cannot be called '{min(reserved_names)}', which is a rule"
            )
        return config

    @cached_property
    def planner(self) -> Planner:
        """The planner, created after the workspace has been verified and, in a run, repaired."""
        is_read_only = not self.snakemake.executes_jobs
        with exit_on_error():
            if not is_read_only:
                hashes.CACHE.resume_writes()
                sys.dont_write_bytecode = self._dont_write_bytecode
            if self.snakemake.is_main_process:
                if not is_read_only:
                    exclude_private_files(Path(), self._command_line)
                    if self.config.params.cores:
                        self.snakemake.limit_local_cores(self.config.params.cores)
                for message in repair_workspace(self.acquire_lock, is_read_only):
                    logger.warning(message)
        return Planner(self.config, is_read_only)

    def acquire_lock(self) -> None:
        self._lock = self._lock or lock_workspace()

    def is_in_dag(self, path: Path) -> bool:
        """Return whether Snakemake needs the job of `path`. Visiting finished jobs takes seconds.

        A path that was missing stays, so that a checkpoint's DAG update drops no running job.
        """
        if not path.exists():
            self._missing_paths.add(path)
        return path in self._missing_paths or self.snakemake.needs_finished_jobs

    def get_job(self, record_path: Path) -> Job[Any]:
        # A cluster's node is asked for one file, and has planned nothing yet.
        for study in self.config.studies:
            if record_path not in self.planner.jobs and self.compute_report_key(study):
                self.planner.plan_searches(study)
        return self.planner.jobs[record_path]

    def match_job(self, rule: str, wildcards: Any) -> Job[Any]:
        """Return the job whose output is that of `rule` with `wildcards`."""
        return self.get_job(self.snakemake.expand_output(rule, wildcards))

    def compute_report_key(self, study: str) -> str | None:
        """Return the key of the study's report, or None if the study cannot be planned."""
        with suppress(RecproofError):
            if not self.planner.find_unknown_files(study):
                return self.planner.plan_study(study).report.directory.name
        return None

    def list_missing_jobs(self) -> list[Job[Any]]:
        job_lists = [*self.requested_reports.values(), *self.requested_searches.values()]
        return self.planner.graph.find_missing_jobs(job for jobs in job_lists for job in jobs)
