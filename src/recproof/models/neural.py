"""The base of models that are one torch network, trained on batches of examples."""

import math
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from recproof.core.errors import RecproofError
from recproof.models.base import ModelContext, Recommender
from recproof.training.cuda_graphs import StepGraphs
from recproof.training.devices import get_device_name, use_reproducible_arithmetic
from recproof.training.gradient import Batch, Trainer
from recproof.training.loop import Weights
from recproof.training.settings import OptimizerSettings


@dataclass(frozen=True)
class PaddedLoss[B]:
    """A model's `loss` in two stages, of which a CUDA graph can replay the second."""

    # Builds padded NumPy arrays on the host, in tuples or dataclasses.
    collate: Callable[[Batch], B]
    # Gets the same structure with tensors, and reads no other value that varies between steps.
    compute: Callable[[B], Tensor]


def check_output_shape(outputs: Tensor, targets: Tensor) -> Tensor:
    """Return `outputs`. A loss would silently broadcast the shape (rows, 1) against (rows,)."""
    if outputs.shape != targets.shape:
        raise RecproofError(
            f"the network's forward() must return shape {tuple(targets.shape)}, "
            f"got {tuple(outputs.shape)}. Use .squeeze(-1) after a Linear(n, 1)."
        )
    return outputs


class NeuralModel[N: nn.Module, Q](Recommender[Q]):
    """A model with one torch network `N`, trained by mini-batch gradient descent.

    A subclass implements `loss` and `predict`. This class provides the optimizer, seeding,
    device placement, saved weights and checkpoints.

    Args:
        build_network: Creates the network. It is called once, with torch seeded for the run.
        settings: The optimizer, learning rate, batch size and weight decay.
        example_count: The number of training examples. `loss` receives indices below it.
        model_context: The context that was passed to the model.

    Attributes:
        network: The network, on its device.
        trainer: Provides `to_tensor(array)`, `run_inference(count, function)` and `rng`.
        min_examples: An epoch repeats a smaller training set until it has this many examples,
            so that early stopping allows enough steps.
        part_count: `train_epoch` trains on one of this many parts of a shuffled epoch.
        padded_loss: If set, a GPU replays the training steps as CUDA graphs.
    """

    min_examples = 1
    part_count = 1
    padded_loss: PaddedLoss[Any] | None = None

    def __init__(
        self,
        build_network: Callable[[], N],
        settings: OptimizerSettings,
        example_count: int,
        model_context: ModelContext,
    ) -> None:
        self.example_count = example_count
        self.trainer = Trainer(build_network, settings, model_context.random, model_context.device)
        self.network, self.device = self.trainer.network, self.trainer.device.type
        self.device_name = get_device_name(self.trainer.device)
        self._cache: dict[str, Tensor] = {}
        self.uses_cuda_graphs = self.device == "cuda"
        self._graphs: StepGraphs[Any] | None = None

    def configure_arithmetic(self) -> AbstractContextManager[None]:
        return use_reproducible_arithmetic(self.trainer.device)

    def get_cached(self, compute: Callable[[], Tensor]) -> Tensor:
        """Return `compute()`, cached by the function's name until the weights change."""
        if compute.__name__ not in self._cache:
            self._cache[compute.__name__] = compute()
        return self._cache[compute.__name__]

    @abstractmethod
    def loss(self, rows: Batch) -> Tensor:
        """Compute the training loss of one batch.

        Args:
            rows: A NumPy array of training example indices.

        Returns:
            The mean loss, as a scalar tensor with a gradient.
        """

    def train_epoch(self) -> float:
        self._cache.clear()
        pass_count = math.ceil(self.min_examples / self.example_count)
        return self.trainer.run_steps(
            pass_count * self.example_count, self._run_step, self.part_count
        )

    def _run_step(self, rows: Batch) -> Tensor:
        rows, trainer, padded = rows % self.example_count, self.trainer, self.padded_loss
        if padded is None or not self.uses_cuda_graphs:
            return trainer.take_step(self.loss(rows))
        if self._graphs is None:
            self._graphs = StepGraphs(
                lambda batch: trainer.take_step(padded.compute(batch)), trainer.device
            )
        return self._graphs.run_step(padded.collate(rows))

    def get_weights(self) -> Weights:
        return self.trainer.get_weights()

    def load_weights(self, weights: Weights) -> None:
        self._cache.clear()
        self.trainer.load_weights(weights)

    def get_state(self) -> Weights:
        return self.trainer.get_state()

    def load_state(self, state: Weights) -> None:
        # The graphs hold the addresses of the optimiser's previous state.
        self._graphs = None
        self.trainer.load_state(state)
