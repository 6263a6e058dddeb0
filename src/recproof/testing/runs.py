"""Trains a model on a split in this process, without the workflow."""

import hashlib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from recproof.core.artifacts import RECORD, write_record
from recproof.core.settings import Settings
from recproof.data.sample_splits import CACHE_DIRECTORY
from recproof.models.registry import get_settings_class, is_bundled
from recproof.models.runs import Run
from recproof.models.settings import ModelSettings, TrainSettings
from recproof.planning.source_digest import get_module_digest
from recproof.pretraining.context import Context
from recproof.pretraining.step import Pretraining

# Setting values by model name, for the models in a model's `get_bases()`.
type BaseValues = Mapping[str, Mapping[str, Any]]
NO_VALUES: BaseValues = {}


def train_model(
    settings: ModelSettings, split: Path, seed: int = 0, base_values: BaseValues = NO_VALUES
) -> Run:
    run = Run(settings, prepare_inputs(settings, split, base_values), seed)
    run.fit()
    return run


def predict_test_rows(run: Run) -> NDArray[Any]:
    return run.predict(run.load_queries("test"))


def prepare_inputs(
    settings: ModelSettings, split: Path, base_values: BaseValues = NO_VALUES
) -> dict[str, Path]:
    """Return the `inputs` of a `Run`. Pretraining steps and base runs are cached in `split`."""
    steps = {role: run_pretraining(step, split) for role, step in settings.get_inputs().items()}
    bases = {
        role: _train_base_model(model, settings.task, split, base_values)
        for role, model in settings.get_bases().items()
    }
    return {"split": split} | steps | bases


def run_pretraining(step: Pretraining, split: Path) -> Path:
    """Run `step` and its dependencies, unless they are cached. Return its output directory."""
    directory = _get_cache_directory(split, step.step, step)
    if not (directory / RECORD).exists():
        inputs = {
            role: run_pretraining(source, split) if isinstance(source, Pretraining) else source
            for role, source in step.get_inputs().items()
        }
        directory.mkdir(parents=True, exist_ok=True)
        module = import_module(f"recproof.pretraining.{step.step}")
        metadata = module.fit_step(step, Context(split, inputs, 0), directory)
        write_record(directory / RECORD, metadata or {})
    return directory


def save_run(model: str, run: Run, directory: Path, base_values: BaseValues = NO_VALUES) -> None:
    """Write `run` to `directory`, so that `Run.open` can read it."""
    directory.mkdir(parents=True, exist_ok=True)
    run.save(directory)
    # A different seed, so that equal initial weights cannot hide a weight that is not saved.
    job = TrainSettings(name=model, model=run.settings, seed=9)
    metadata: dict[str, Any] = {
        "settings": job.model_dump(mode="json"),
        "inputs": prepare_inputs(run.settings, run.split, base_values),
        "folder": directory.name,
    }
    if not is_bundled(model):
        metadata["code"] = get_module_digest(run.settings.get_implementation_module())
    write_record(directory / RECORD, metadata)


def _train_base_model(model: str, task: str, split: Path, base_values: BaseValues) -> Path:
    settings_class = get_settings_class(model)
    values = {**base_values.get(model, {}), **settings_class.get_task_values(task)}
    settings = settings_class.model_validate(values)
    directory = _get_cache_directory(split, model, settings)
    if not (directory / RECORD).exists():
        save_run(model, train_model(settings, split, 0, base_values), directory, base_values)
    return directory


def _get_cache_directory(split: Path, name: str, settings: Settings) -> Path:
    digest = hashlib.sha256(repr(settings).encode()).hexdigest()
    return split / CACHE_DIRECTORY / f"{name}-{digest[:16]}"
