"""A model on a split: trains it, predicts with it, saves it and opens it again."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from recproof.core.artifacts import Metadata, read_inputs, read_record
from recproof.core.errors import RecproofError
from recproof.data.splitting.storage import Partition
from recproof.models.base import ModelContext, Recommender
from recproof.models.list_settings import ListSettings
from recproof.models.placement import select_device
from recproof.models.registry import get_run_settings_class
from recproof.models.settings import ModelSettings
from recproof.tasks.base import load_task
from recproof.training.checkpoints import Checkpoint, write_weights
from recproof.training.loop import History, check_predictions_finite, run_training

WEIGHTS = "weights.safetensors"


def read_run_settings(record: Metadata) -> ModelSettings:
    """Return the model settings of a stored run or search."""
    settings_class = get_run_settings_class(record)
    values = record.get("chosen", record["settings"]["model"])
    # A record without `served_task` predates the top-n task.
    defaults = {**settings_class.get_task_values("next_item"), **settings_class.legacy_values}
    return settings_class.model_validate(defaults | values)


def read_validation_loss(run_directory: Path) -> float:
    """Return a stored run's validation loss at its best epoch."""
    record = read_record(run_directory)
    return float(record["curve"][record["best_epoch"] - 1]["validation"])


class Run:
    def __init__(
        self, settings: ModelSettings, inputs: dict[str, Path], seed: int, device: str = "cpu"
    ) -> None:
        self.settings, self.split = settings, inputs["split"]
        device = select_device(device, settings, self.split)
        self.task = load_task(settings.task)
        if isinstance(settings, ListSettings):
            self.task = self.task.adapt_to_list_models()
        self.training = self.task.load_training_data(self.split)
        training, self.target_mean, self.target_unit = (
            self.task.standardize_targets(self.training)
            if settings.standardizes_targets
            else (self.training, 0.0, 1.0)
        )
        self.rng = np.random.default_rng(seed)
        # The model is not told where the split is, so it cannot reach a held-out row.
        pretrained = {name: inputs[name] for name in settings.get_inputs()}
        bases = {role: Run.open(inputs[role], device).model for role in settings.get_bases()}
        self.model: Recommender[Any] = import_module(settings.get_implementation_module()).Model(
            settings, training, ModelContext(pretrained, self.rng, device, bases)
        )

    @classmethod
    def open(cls, directory: Path, device: str = "cpu") -> "Run":
        """Open a finished run."""
        record = read_record(directory)
        seed = record["settings"]["seed"]
        run = cls(read_run_settings(record), read_inputs(directory), seed, device)
        try:
            run.model.load_weights(safetensors.numpy.load_file(directory / WEIGHTS))
        except safetensors.SafetensorError as error:
            raise RecproofError(f"{directory / WEIGHTS} is damaged ({error})") from None
        return run

    def fit(
        self, checkpoint: Path | None = None, callback: Callable[[History], None] = lambda _: None
    ) -> History:
        validate = self.model.custom_validation_loss or self.create_validator()
        resumable = Checkpoint(checkpoint, self.rng) if checkpoint else None
        limits = self.settings.epochs, self.settings.patience
        with self.model.configure_arithmetic():
            return run_training(
                self.model,
                validate,
                *limits,
                resumable,
                callback,
                part_count=self.settings.part_count,
                loss_unit=self.target_unit**2,
            )

    def create_validator(self) -> Callable[[], float]:
        """Return a function that computes the validation loss at the current weights."""
        queries, compute_loss = self.task.create_validation_loss(
            self.split, self.load_queries("validation")
        )
        compute_loss = self.model.prediction_loss or compute_loss
        return lambda: float(compute_loss(self.predict(queries)))

    def load_queries(self, partition: Partition) -> Any:
        return self.task.load_queries(self.split, partition, self.settings.leaks)

    def predict(self, queries: Any) -> NDArray[Any]:
        """Return a value, or a record, for each row."""
        if self.model.custom_ranker:
            with self.model.configure_arithmetic():
                return self.model.custom_ranker(queries)
        return self.task.predict(self.compute_outputs, queries, self.training)

    def compute_outputs(self, queries: Any) -> NDArray[np.floating]:
        """Return the model's outputs in the targets' unit. Check their shape and finiteness."""
        with self.model.configure_arithmetic():
            outputs = np.asarray(self.model.predict(queries))
        if outputs.shape != (shape := self.task.get_output_shape(queries, self.training)):
            raise RecproofError(
                f"the model's `predict` gave the shape {outputs.shape}, not {shape}"
            )
        if self.settings.standardizes_targets:
            outputs = self.target_mean + self.target_unit * outputs.astype(np.float64)
        elif outputs.dtype != np.float32:
            outputs = outputs.astype(np.float64)
        check_predictions_finite(bool(np.isfinite(outputs).all()))
        return outputs

    def save(self, directory: Path) -> None:
        write_weights(directory / WEIGHTS, self.model.get_weights())
