"""The interface that the training loop and the stages use, for every model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recproof.training.loop import Weights

type FieldVectors = dict[str, NDArray[np.floating]]


@dataclass(frozen=True)
class ModelContext:
    """Pretrained inputs, RNG, device and base models passed to a model.

    Attributes:
        inputs: The output directory of each pretraining step in `Settings.inputs()`, by name.
        random: A NumPy generator, seeded for this run. Use no other source of randomness.
        device: The requested torch device, such as "cpu", "cuda" or "auto".
        bases: The trained models that `Settings.get_bases()` names, by role.
    """

    inputs: dict[str, Path]
    random: np.random.Generator
    device: str
    bases: dict[str, Any] = field(default_factory=dict)


class Recommender[Q](ABC):
    """The base class of all models. `Q` is the type of the task's queries.

    A subclass is constructed as `Model(settings, training_data, model_context)`, and implements
    `train_epoch` and `predict`. The training loop handles early stopping and checkpoints.

    Attributes:
        learned: The names of the array attributes that are saved as the model's weights.
        carried: The names of further array attributes that a checkpoint needs. If None, no
            checkpoint is written, and an interrupted training restarts.
        device: The type of the device that the model runs on.
        device_name: The hardware name that the run records.
        custom_validation_loss: If set, replaces the task's validation loss for early stopping.
        prediction_loss: If set, replaces the task's loss function of validation predictions, in
            early stopping and in searches.
        custom_ranker: If set, replaces the task's `predict`, as in ranking scores on the GPU.
    """

    device = "cpu"
    device_name = "CPU"
    learned: tuple[str, ...] = ()
    carried: tuple[str, ...] | None = None
    custom_validation_loss: Callable[[], float] | None = None
    prediction_loss: Callable[[NDArray[Any]], float] | None = None
    custom_ranker: Callable[[Any], NDArray[Any]] | None = None

    def configure_arithmetic(self) -> AbstractContextManager[None]:
        """Return the context manager that wraps training and prediction."""
        return nullcontext()

    @abstractmethod
    def train_epoch(self) -> float:
        """Train for one epoch and return the training loss."""

    @abstractmethod
    def predict(self, queries: Q) -> NDArray[np.floating]:
        """Predict with the current weights.

        Args:
            queries: The task's queries, which hold no targets.

        Returns:
            A rating or a click probability for each query, or, for the next-item task, scores of
            shape (queries, catalogue items).
        """

    def score_similar_items(self, items: NDArray[np.int64]) -> NDArray[np.floating] | None:
        """Return similarities of shape (len(`items`), catalogue items), or None if undefined."""
        return None

    def compute_vectors(self) -> FieldVectors:
        """Return the matrices that `recproof vectors` shows, under "user" and "item".

        Row `n` belongs to the user or item with index `n`. All matrices have the same width.
        """
        return {}

    def compute_evidence(self, queries: Q) -> dict[str, Any]:
        """Return extra columns, such as attention weights, to store with the predictions."""
        return {}

    def get_weights(self) -> Weights:
        """Return the `learned` arrays by name."""
        return {name: getattr(self, name) for name in self.learned}

    def load_weights(self, weights: Weights) -> None:
        """Restore the result of `get_weights`."""
        for name in self.learned:
            setattr(self, name, weights[name])

    def get_state(self) -> Weights | None:
        """Return the arrays needed to resume training, or None if `carried` is None."""
        if self.carried is None:
            return None
        return self.get_weights() | {name: getattr(self, name) for name in self.carried}

    def load_state(self, state: Weights) -> None:
        """Restore the result of `get_state`."""
        self.load_weights(state)
        for name in self.carried or ():
            setattr(self, name, state[name])
