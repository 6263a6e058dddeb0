"""Plans and builds the tiny study in the current directory, without starting Snakemake."""

from pathlib import Path

from recproof.planning.config import read_config
from recproof.planning.planner import Planner
from recproof.workflow.job_runner import build_and_store, run_job
from recproof.workflow.repair import relink_splits, repair_workspace


def create_planner(**command_line):
    return Planner(read_config(Path("workflow"), command_line, run_job))


def clean_datasets(planner, study="tiny"):
    """Run the study's checkpoints, after which its keys are final. Return the built jobs."""
    datasets = planner.config.studies[study].datasets
    pending_jobs = [planner.find_pending_job(study, dataset) for dataset in datasets]
    return build_missing(planner, filter(None, pending_jobs))


def build_missing(planner, targets):
    """Return the jobs that were built."""
    jobs = planner.graph.find_missing_jobs(targets)
    for job in jobs:
        build_and_store(job)
    return jobs


def list_scoring_jobs(planner):
    """Return the study's jobs up to the evaluations."""
    jobs = planner.graph.collect_dependencies(planner.plan_study("tiny").report)
    return [job for job in jobs if job.rule not in ("tables", "figures", "report")]


def run_scoring_jobs(**command_line):
    """Repair and build as a run does. Return the repair messages and the built jobs' rules."""
    messages = repair_workspace(lambda: None, is_dry_run=False)
    planner = create_planner(**command_line)
    executed_jobs = clean_datasets(planner)
    executed_jobs += build_missing(planner, list_scoring_jobs(planner))
    relink_splits(list_scoring_jobs(planner))
    return messages, [job.rule for job in executed_jobs]


def list_runs(**command_line):
    return {
        cell.row: cell.run
        for cell in create_planner(**command_line).plan_study("tiny").report.settings.cells
    }
