"""Input functions. They look up each job's dependencies in the plan."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from recproof.core.artifacts import Job
from recproof.data.raw_files import RAW
from recproof.planning.jobs import get_rule_name
from recproof.workflow.session import Session, exit_on_error
from recproof.workflow.snakemake_adapter import ignore_mtime

logger = logging.getLogger(__name__)

_INGEST_RULES = ("fetch", "crawl", "generate", "adopt")

InputFunction = Callable[[Any], list[Any]]


class RuleInputs:
    """The input functions of one rule. Keys, not modification times, decide what is outdated."""

    def __init__(self, session: Session, rule: str) -> None:
        self._session, self._rule = session, rule

    def from_rules(self, *rules: str) -> InputFunction:
        """Return a function that lists the job's inputs that are outputs of `rules`."""
        return partial(self._list_outputs, rules)

    def _list_outputs(self, rules: tuple[str, ...], wildcards: Any) -> list[Any]:
        session = self._session
        job = session.match_job(self._rule, wildcards)
        paths, is_finished = list(job.dependencies), job.record.exists()
        if session.snakemake.prints_graph:
            paths += sorted(session.raw_files.files.keys() & {*job.inputs.values()} - {*paths})
        # Snakemake reruns a finished job if it has to rebuild an input, even an ancient one.
        elif is_finished:
            paths = list(filter(Path.exists, paths))
        # An unfinished job's inputs must not be ancient: if one appeared while its job was still
        # running, a checkpoint's DAG update would drop all jobs that depend on it.
        return [
            ignore_mtime(path) if is_finished else str(path)
            for path in paths
            if self._get_producer(path) in rules and session.is_in_dag(path)
        ]

    def _get_producer(self, path: Path) -> str:
        if job := self._session.planner.jobs.get(path):
            return get_rule_name(job)
        return self._session.raw_files.get_rule_name(path)

    def list_user_files(self, wildcards: Any) -> list[Any]:
        """List the job's inputs that no rule produces."""
        job = self._session.match_job(self._rule, wildcards)
        artifacts = {path.parent for path in job.dependencies}
        return [ignore_mtime(path) for path in job.inputs.values() if path not in artifacts]

    def protect_existing_file(self, wildcards: Any) -> list[str]:
        """Make the rule inapplicable to an existing raw file, which forcing it would delete."""
        path = RAW / wildcards.file
        if path in self._session.raw_files.missing_paths or self._session.snakemake.prints_graph:
            return []
        return [f"{path} (delete it to {self._rule} it again)"]


class TargetInputs:
    """The input functions of the target rules."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._awaited_jobs: dict[tuple[str, str], dict[Path, Job[Any]]] = {}
        self._logged_messages: set[str] = set()

    def require_results(self, study: str) -> list[InputFunction]:
        datasets = self._session.config.studies[study].datasets
        return self._build_functions(study, datasets, self._plan_results)

    def require_searches(self, study: str) -> list[InputFunction]:
        config = self._session.config
        datasets = config.studies[study].get_datasets(config.studies[study].tuned_table)
        selected = [name for name in datasets if name in (config.params.tune_datasets or [name])]
        return self._build_functions(study, selected, self._plan_searches)

    def _build_functions(
        self, study: str, datasets: list[str], plan_jobs: Callable[[str], list[Job[Any]]]
    ) -> list[InputFunction]:
        """Return one function per data set, so that a failed checkpoint blocks no other."""
        return [
            partial(self._list_unknown_files, study),
            *(partial(self._wait_for_dataset, study, dataset) for dataset in datasets),
            partial(self._list_ready_jobs, study, plan_jobs),
        ]

    def _list_unknown_files(self, study: str, _wildcards: Any) -> list[str]:
        with exit_on_error():
            return list(map(str, self._session.planner.find_unknown_files(study)))

    def _wait_for_dataset(self, study: str, dataset: str, wildcards: Any) -> list[str]:
        """Wait for the checkpoints whose outputs determine the data set's keys."""
        session = self._session
        if not session.snakemake.executes_jobs:
            return []
        for path in map(Path, self._list_unknown_files(study, wildcards)):
            session.snakemake.wait_for_checkpoint(
                session.raw_files.get_rule_name(path), file=str(path.relative_to(RAW))
            )
        # A job stays awaited after its output appears, until Snakemake has seen it finish.
        awaited_jobs = self._awaited_jobs.setdefault((study, dataset), {})
        with exit_on_error():
            if pending_job := session.planner.find_pending_job(study, dataset):
                awaited_jobs[pending_job.record] = pending_job
                if session.snakemake.until_targets - {*_INGEST_RULES, pending_job.rule}:
                    self._log_unique_message(
                        f"--until cannot reach the jobs after the checkpoint {pending_job.rule}. "
                        f"Run `--until {pending_job.rule}` first."
                    )
        for job in awaited_jobs.values():
            session.snakemake.wait_for_checkpoint(job.rule, dataset=dataset, key=job.directory.name)
        return list(map(str, awaited_jobs))

    def _list_ready_jobs(
        self, study: str, plan_jobs: Callable[[str], list[Job[Any]]], wildcards: Any
    ) -> list[str]:
        """List the study's jobs. A run omits those whose keys are still provisional."""
        session = self._session
        if self._list_unknown_files(study, wildcards):
            return []
        with exit_on_error():
            jobs = plan_jobs(study)
        if session.snakemake.executes_jobs:
            if session.planner.list_pending_imports(study):
                return []
            jobs = [job for job in jobs if not session.planner.graph.is_provisional(job)]
        return sorted(str(job.record) for job in jobs if session.is_in_dag(job.record))

    def _plan_results(self, study: str) -> list[Job[Any]]:
        planner = self._session.planner
        report = planner.plan_study(study).report
        if pending_imports := planner.list_pending_imports(study):
            if not self._session.snakemake.executes_jobs:
                for name in pending_imports:
                    self._log_unique_message(
                        f"{name} is not imported yet, so its jobs are an estimate."
                    )
        else:
            for name, advice in report.settings.skipped.items():
                self._log_unique_message(f"Skipping {name}. {advice}")
            for name, reason in planner.ignored_tuning[study].items():
                self._log_unique_message(
                    f"Ignoring the tuned settings of {name}: {reason}. Run the target tune-{study}."
                )
        # Serving reads splits and evaluations too, so they are rebuilt even if the report exists.
        dependencies = planner.graph.collect_dependencies(report)
        jobs = [job for job in dependencies if job.rule not in _INGEST_RULES]
        self._session.requested_reports[study] = jobs
        return [report] if self._session.snakemake.prints_graph else jobs

    def _plan_searches(self, study: str) -> list[Job[Any]]:
        jobs = list(self._session.planner.plan_searches(study).values())
        self._session.requested_searches[study] = jobs
        return jobs

    def _log_unique_message(self, message: str) -> None:
        if message not in self._logged_messages:
            self._logged_messages.add(message)
            logger.warning(message)
