"""Runs a study's jobs in the test process, because starting Snakemake takes seconds."""

from contextlib import chdir, nullcontext
from pathlib import Path

from in_process import clean_datasets

from recproof import tasks
from recproof.comparison.study import Comparison
from recproof.models import plugins
from recproof.planning.config import read_config
from recproof.planning.planner import Planner
from recproof.workflow.job_runner import run_job
from recproof.workflow.publication import publish_study
from recproof.workflow.repair import relink_splits
from recproof.workspace import launching


def patch_workflow(monkeypatch):
    """Replace Snakemake, and reduce each comparison to its main table."""
    build_outputs = Comparison._build_outputs
    monkeypatch.setattr(launching, "run_snakemake", run_jobs)
    monkeypatch.setattr(launching, "prestart_snakemake", nullcontext)
    monkeypatch.setattr(
        Comparison,
        "_build_outputs",
        lambda *arguments: {"comparison": build_outputs(*arguments)["comparison"]},
    )
    # `compare` and `gc` point this process at their workspace's plugins.
    monkeypatch.setattr(plugins, "__path__", list(plugins.__path__))
    monkeypatch.setattr(tasks, "__path__", list(tasks.__path__))


def run_jobs(root, arguments, lock):
    with chdir(root):
        planner = Planner(read_config(Path("workflow"), {"suite": "own"}, run_job))
        clean_datasets(planner, arguments[0])
        study_jobs = planner.plan_study(arguments[0])
        for job in planner.graph.find_missing_jobs([study_jobs.report]):
            run_job(job)
        relink_splits(planner.graph.collect_dependencies(study_jobs.report))
        publish_study(study_jobs)
    return 0
