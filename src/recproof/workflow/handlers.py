"""The `onstart`, `onsuccess` and `onerror` handlers."""

import logging
import sys

from recproof.planning.jobs import STAGES
from recproof.workflow.executor import Executor
from recproof.workflow.lock import remove_partial_outputs
from recproof.workflow.publication import is_published, publish_study, publish_suite
from recproof.workflow.repair import relink_splits
from recproof.workflow.session import Session, exit_on_error
from recproof.workflow.tuned import write_assumed_provenance, write_tuned
from recproof.workflow.worker import preload_libraries

logger = logging.getLogger(__name__)


class Handlers:
    def __init__(self, session: Session, executor: Executor) -> None:
        self._session, self._progress = session, executor.progress

    def start_run(self) -> None:
        session = self._session
        with exit_on_error():
            session.acquire_lock()
            remove_partial_outputs()
        self._progress.concurrency = session.snakemake.max_concurrent_jobs
        session.snakemake.disable_default_rate_limit()
        preload_libraries(session.list_missing_jobs())

    def publish_results(self) -> None:
        self._progress.close_bar()
        session, planner = self._session, self._session.planner
        with exit_on_error():
            # DVC requires each of its outputs, even one that no job of these studies writes.
            for stage in STAGES.values():
                stage.directory.mkdir(parents=True, exist_ok=True)
            for study in session.requested_reports:
                if not planner.list_pending_imports(study):
                    study_jobs = planner.plan_study(study)
                    relink_splits(planner.graph.collect_dependencies(study_jobs.report))
                    publish_study(study_jobs)
                    write_assumed_provenance(planner, study)
            for study in session.requested_searches:
                if write_tuned(planner, study):
                    logger.info("Tuned settings: %s", session.config.get_tuned_path(study))
            if session.requested_reports or not session.requested_searches:
                self._publish_report()

    def check_jobs_finished(self) -> None:
        """Exit with an error if Snakemake reports success although a required job did not run."""
        session = self._session
        if session.snakemake.runs_all_jobs and (jobs := session.list_missing_jobs()):
            sys.exit(
                f"Error: {len(jobs)} required jobs did not run, such as {jobs[0].directory}. "
                "Run the command again."
            )

    def _publish_report(self) -> None:
        session, suite = self._session, self._session.config.params.suite
        studies = [study for study in session.config.studies if is_published(suite, study)]
        if keys := {study: session.compute_report_key(study) for study in studies}:
            logger.info("Report: %s", publish_suite(suite, keys))
