"""Plan and build the inputs of a benchmark. Only this module uses the planner and job runner."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from benchmarks.processes import ProcessResult, call_in_subprocess
from recproof.core.artifacts import RECORD, Job
from recproof.data.io.download import fetch_raw_file
from recproof.models.settings import ModelSettings
from recproof.planning.config import read_config
from recproof.planning.planner import Planner
from recproof.workflow.job_runner import run_job

SUITE = "public"


@dataclass(frozen=True)
class Setup:
    """The arguments of a `Run`."""

    settings: ModelSettings
    inputs: dict[str, Path]

    @property
    def split(self) -> Path:
        return self.inputs["split"]

    def replace_settings(self, **values: Any) -> Self:
        return replace(self, settings=type(self.settings)(**self.settings.model_dump() | values))


@cache
def _get_planner(workspace: Path) -> Planner:
    return Planner(read_config(workspace / "workflow", {"suite": SUITE}, run_job))


def _plan_row(
    study: str, dataset: str, row: str, seed: int = 0
) -> tuple[Planner, Job[Any], Job[Any]]:
    """Plan the row's training and evaluation jobs for `seed`, in the working directory."""
    planner = _get_planner(Path.cwd())
    cells = planner.plan_study(study).report.settings.cells
    cell = next(
        cell
        for cell in cells
        if (cell.dataset, cell.row, cell.point, cell.seed) == (dataset, row, None, seed)
    )
    assert cell.run and cell.evaluation, cell.unavailable
    return planner, planner.jobs[cell.run / RECORD], planner.jobs[cell.evaluation / RECORD]


def _clean_dataset(study: str, dataset: str) -> Iterator[tuple[str, ProcessResult]]:
    """Run this before `_plan_row`, because later keys depend on the cleaned table's content."""
    planner = _get_planner(Path.cwd())
    if job := planner.find_pending_job(study, dataset):
        yield from _build_path(planner, job.record)


def _build_path(planner: Planner, path: Path) -> Iterator[tuple[str, ProcessResult]]:
    if path.exists():
        return
    if job := planner.jobs.get(path):
        for dependency in job.dependencies:
            yield from _build_path(planner, dependency)
        yield (
            job.directory.parent.name if job.rule == "pretrain" else job.rule,
            call_in_subprocess(run_job, job),
        )
    else:
        files = planner.config.datasets[path.parent.name].files.values()
        fetch_raw_file(
            next(file for file in files if path.name in (file.name, *file.substitutes)), path
        )


def prepare_raw_file(dataset: str, role: str) -> Path:
    planner = _get_planner(Path.cwd())
    path = planner.get_raw_files(dataset).inputs[role].path
    list(_build_path(planner, path))
    return path


def prepare_setup(study: str, dataset: str, row: str, seed: int = 0) -> Setup:
    """Return the setup of a row of the public suite, after building its training inputs."""
    list(_clean_dataset(study, dataset))
    planner, training, _ = _plan_row(study, dataset, row, seed)
    for dependency in training.dependencies:
        list(_build_path(planner, dependency))
    return Setup(training.settings.model, training.inputs)


def run_missing_jobs(study: str, dataset: str, row: str) -> Iterator[tuple[str, ProcessResult]]:
    """Run each missing job up to the row's evaluation in a new process, and yield its result."""
    yield from _clean_dataset(study, dataset)
    planner, _, evaluation = _plan_row(study, dataset, row)
    yield from _build_path(planner, evaluation.record)
