"""The only module that imports Snakemake or reads its `workflow` object."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from snakemake.exceptions import SpawnedJobError
from snakemake.io import ancient

# The default of `--max-jobs-per-timespan`, as (jobs, seconds).
_DEFAULT_JOB_RATE = (100, 1)


class SnakemakeAdapter:
    def __init__(self, workflow: Any, checkpoints: Any) -> None:
        self._workflow, self._checkpoints = workflow, checkpoints

    @property
    def base_directory(self) -> Path:
        return Path(self._workflow.basedir)

    @property
    def is_main_process(self) -> bool:
        """False on a cluster's node."""
        return bool(self._workflow.is_main_process)

    @property
    def is_dry_run(self) -> bool:
        return bool(self._workflow.output_settings.dryrun)

    # Snakemake sets the values behind the remaining properties after it has parsed the rules.

    @property
    def executes_jobs(self) -> bool:
        """False for a dry run, and for queries such as `--dag` and `--summary`."""
        return self._workflow.executor_plugin is not None and not self.is_dry_run

    @property
    def prints_graph(self) -> bool:
        """True for `--dag` and `--rulegraph`."""
        is_query = self._workflow.executor_plugin is None
        return is_query and self._workflow.dag_settings.print_dag_as is not None

    @property
    def needs_finished_jobs(self) -> bool:
        """Whether the DAG must include finished jobs, to list them or to force them."""
        settings = self._workflow.dag_settings
        return bool(settings.forceall or settings.forcerun or not self._workflow.executor_plugin)

    @property
    def until_targets(self) -> set[str]:
        return set(self._workflow.dag_settings.until)

    @property
    def runs_all_jobs(self) -> bool:
        """False if an option such as `--until` excludes jobs, or nothing waits for them."""
        settings = self._workflow.dag_settings
        return self.is_main_process and not (
            settings.until
            or settings.omit_from
            or settings.allowed_rules
            or settings.batch
            or self._workflow.touch
            or self._workflow.remote_execution_settings.immediate_submit
        )

    @property
    def max_concurrent_jobs(self) -> int:
        limits = self._workflow.resource_settings
        return (limits.nodes if self._workflow.non_local_exec else limits.cores) or 1

    def limit_local_cores(self, max_cores: int) -> None:
        limits = self._workflow.resource_settings
        if not self._workflow.non_local_exec:
            limits.cores = min(max_cores, limits.cores or max_cores)
            self._workflow.register_resource("_cores", limits.cores)

    def disable_default_rate_limit(self) -> None:
        """Disable it for local execution, where it keeps one timer running per finished job."""
        rate = self._workflow.scheduling_settings.max_jobs_per_timespan
        is_default = rate and (rate.max_jobs, rate.timespan) == _DEFAULT_JOB_RATE
        if is_default and not self._workflow.non_local_exec:
            self._workflow.scheduler.job_rate_limiter = None

    def expand_output(self, rule: str, wildcards: Any) -> Path:
        outputs, _ = self._workflow.get_rule(rule).expand_output(dict(wildcards.items()))
        return Path(outputs[0])

    def wait_for_checkpoint(self, rule: str, **wildcards: str) -> None:
        """Abort the calling input function. Snakemake calls it again after the checkpoint."""
        getattr(self._checkpoints, rule).get(**wildcards)


def load_command_line() -> Callable[[], None]:
    """Import Snakemake's command line and its plugins, and return its entry point."""
    from snakemake import api, cli  # noqa: F401

    cli.get_argument_parser()
    main: Callable[[], None] = cli.main
    return main


def ignore_mtime(path: Path) -> Any:
    """Flag an input whose modification time must not cause a rerun."""
    return ancient(str(path))


def fail_job() -> NoReturn:
    """Fail the running job. Snakemake prints no traceback for this exception type."""
    raise SpawnedJobError from None
