"""Compares each torch model on a device with the CPU. Needs neither Snakemake nor gensim."""

import timeit
from collections.abc import Iterator, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from recproof.core.artifacts import Job
from recproof.core.yaml_files import read_yaml
from recproof.data.settings import Dataset
from recproof.data.splitting.settings import SplitSettings, Splitting
from recproof.models.neural import NeuralModel
from recproof.models.registry import get_settings_class, list_model_modules
from recproof.models.runs import Run
from recproof.models.settings import TrainSettings
from recproof.planning.graph import Graph
from recproof.planning.raw import find_raw_files
from recproof.planning.rows import resolve_model
from recproof.tasks.registry import get_task_spec
from recproof.training.devices import resolve_device
from recproof.workflow import TEMPLATE
from recproof.workflow.job_runner import run_job

COLUMN_NAMES = (
    "model",
    "output error",
    "loss error",
    "two runs",
    "CPU epoch",
    "device epoch",
    "speedup",
    "result",
)
# Rounding errors accumulate over an epoch's steps, so the loss has the larger tolerance.
OUTPUT_TOLERANCE, LOSS_TOLERANCE = 2e-3, 2e-2
# Dropout masks differ between devices, and word2vec would need gensim.
_OVERRIDES = {
    "dropout": 0,
    "word_vectors": "random",
    "start": "random",
    "epochs": 1,
    "graph_epochs": 1,
}


class DeviceCheck(NamedTuple):
    label: str
    output_error: float
    loss_error: float
    is_repeatable: bool
    cpu_seconds: float
    device_seconds: float

    @property
    def has_passed(self) -> bool:
        is_close = self.output_error < OUTPUT_TOLERANCE and self.loss_error < LOSS_TOLERANCE
        return is_close and self.is_repeatable

    def format_cells(self) -> tuple[str, ...]:
        return (
            self.label,
            f"{self.output_error:.0e}",
            f"{self.loss_error:.0e}",
            "identical" if self.is_repeatable else "DIFFERENT",
            f"{self.cpu_seconds:.3f} s",
            f"{self.device_seconds:.3f} s",
            f"{self.cpu_seconds / self.device_seconds:.1f}x",
            "passed" if self.has_passed else "FAILED",
        )


def _get_overrides(model_name: str) -> dict[str, Any]:
    fields = get_settings_class(model_name).model_fields
    return {name: value for name, value in _OVERRIDES.items() if name in fields}


def plan_torch_jobs(models: Sequence[str], scale: int) -> Iterator[Job[TrainSettings]]:
    """Yield each torch model's training job, with its inputs built in the working directory."""
    declarations, graph = read_yaml(TEMPLATE / "workflow/datasets/synthetic.yaml"), Graph()
    for sizes in (values["generator"] for values in declarations.values()):
        sizes |= {name: scale * sizes[name] for name in ("users", "items", "rows")}
    datasets = {name: Dataset(**values) for name, values in declarations.items()}
    for model_name in models or list_model_modules():
        model = resolve_model(model_name, {}, "check-gpu", defaults=_get_overrides)
        task = get_task_spec(model.settings.task)
        supported_names = [
            name
            for name in task.synthetic_datasets
            if not model.find_missing_inputs(datasets[name].provides)
        ]
        if not (model.settings.uses_torch and supported_names):
            continue
        name = supported_names[0]
        raw = find_raw_files(name, datasets[name])
        assert raw.generation
        graph.jobs[raw.generation.record] = raw.generation
        cleaned = graph.plan_clean(name, task.get_cleaning_settings(datasets[name]), raw.inputs)
        split_settings = SplitSettings(splitting=Splitting(**task.default_split), seed=0)
        job = graph.plan_run(model, graph.plan_split(cleaned, split_settings))
        for dependency in graph.find_missing_jobs([job]):
            if dependency is not job:
                run_job(dependency)
        yield job


def check_models(models: Sequence[str], device: str, scale: int) -> Iterator[DeviceCheck]:
    device_type = resolve_device(device).type
    torch.set_num_threads(1)
    with threadpool_limits(1), TemporaryDirectory() as scratch, chdir(Path(scratch)):
        for job in plan_torch_jobs(models, scale):
            cpu_run = Run(job.settings.model, job.inputs, 0, "cpu")
            cpu_loss, cpu_seconds = cpu_run.model.train_epoch(), _time_epoch(cpu_run)
            queries = cpu_run.load_queries("validation")
            queries = getattr(queries, "histories", queries)
            can_capture = device_type == "cuda" and getattr(cpu_run.model, "padded_loss", None)
            for uses_graphs in (False, True) if can_capture else (False,):
                create_run = partial(_create_run, job, device, uses_graphs)
                run = create_run(dropout=0)
                loss, seconds = run.model.train_epoch(), _time_epoch(run)
                run.model.load_weights(cpu_run.model.get_weights())
                outputs = cpu_run.compute_outputs(queries), run.compute_outputs(queries)
                yield DeviceCheck(
                    job.settings.name + " (CUDA graphs)" * uses_graphs,
                    _compute_relative_error(*outputs),
                    _compute_relative_error(cpu_loss, loss),
                    _is_repeatable(*(create_run(dropout=0.25) for _ in range(3))),
                    cpu_seconds,
                    seconds,
                )


def _create_run(job: Job[TrainSettings], device: str, uses_graphs: bool, dropout: float) -> Run:
    run = Run(job.settings.model.model_copy(update={"dropout": dropout}), job.inputs, 0, device)
    if isinstance(run.model, NeuralModel):
        run.model.uses_cuda_graphs = uses_graphs
    return run


def _is_repeatable(unbroken: Run, interrupted: Run, resumed: Run) -> bool:
    """Return whether two epochs give the same bits with and without a checkpoint between them."""
    for run in (unbroken, interrupted):
        run.model.train_epoch()
    if (state := interrupted.model.get_state()) is not None:
        resumed.model.load_state(state)
        resumed.rng.bit_generator.state = interrupted.rng.bit_generator.state
    results = []
    for run in (unbroken, resumed):
        run.model.train_epoch()
        arrays = [run.predict(run.load_queries("validation")), *run.model.get_weights().values()]
        results.append([array.tobytes() for array in arrays])
    return results[0] == results[1]


def _time_epoch(run: Run) -> float:
    """Reading an epoch's loss synchronizes the device. The first repeat may capture graphs."""
    return min(timeit.repeat(run.model.train_epoch, number=1, repeat=2))


def _compute_relative_error(expected: Any, actual: Any) -> float:
    return float(np.linalg.norm(np.subtract(expected, actual)) / (np.linalg.norm(expected) or 1))
