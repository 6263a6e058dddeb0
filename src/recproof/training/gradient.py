"""Mini-batch gradient descent on a torch network, for every model that has one."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from recproof.training.checkpoints import add_prefix, select_prefix
from recproof.training.devices import (
    flush_subnormals,
    resolve_device,
    to_device,
    use_reproducible_arithmetic,
)
from recproof.training.loop import Weights
from recproof.training.optimizer import Optimizer
from recproof.training.settings import OptimizerSettings

Batch = NDArray[np.int64]


class Trainer[N: nn.Module]:
    """Holds a network and its optimizer. torch is seeded from `rng`, in a forked RNG state."""

    def __init__(
        self,
        build_network: Callable[[], N],
        settings: OptimizerSettings,
        rng: np.random.Generator,
        device: str,
    ) -> None:
        self.settings, self.rng, self.device = settings, rng, resolve_device(device)
        with self._seed_torch():
            self.network = build_network().to(self.device)
        self._parameters: list[Tensor] = [
            weight for weight in self.network.parameters() if weight.requires_grad
        ]
        # The optimizer's last iterate, while the network holds an epoch's mean weights.
        self._iterate_weights: list[Tensor] = []
        self._pending_examples: Batch = np.empty(0, np.int64)

    @contextmanager
    def _seed_torch(self) -> Iterator[None]:
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(int(self.rng.integers(2**63)))
            yield

    @cached_property
    def optimizer(self) -> Optimizer:
        return Optimizer(self._parameters, self.settings)

    def to_tensor(self, array: NDArray[np.generic]) -> Tensor:
        """Copy `array` to the network's device. Floating-point arrays become float32."""
        dtype = torch.float32 if array.dtype.kind == "f" else None
        return to_device(array, self.device, dtype)

    def take_step(self, loss: Tensor) -> Tensor:
        self.optimizer.take_step(loss)
        return loss.detach()

    def run_epoch(self, example_count: int, compute_loss: Callable[[Batch], Tensor]) -> float:
        return self.run_steps(example_count, lambda rows: self.take_step(compute_loss(rows)))

    def run_steps(
        self, example_count: int, run_step: Callable[[Batch], Tensor], part_count: int = 1
    ) -> float:
        """Take a step on each batch of the shuffled examples' next part. Return the mean loss."""
        self.network.train()
        total = torch.zeros((), device=self.device)
        if self._iterate_weights:
            self._swap_weights(self._iterate_weights)
        means = [
            weight.detach().clone() for weight in self._parameters if self.settings.average_weights
        ]
        if not len(self._pending_examples):
            self._pending_examples = self.rng.permutation(example_count)
        part_size = math.ceil(example_count / part_count)
        examples, self._pending_examples = np.split(self._pending_examples, [part_size])
        batches = _split_batches(examples, self.settings.batch_size)
        with self._seed_torch(), flush_subnormals(), use_reproducible_arithmetic(self.device):
            for step, batch in enumerate(batches, 1):
                total += run_step(batch) * len(batch)
                if means:
                    with torch.no_grad():
                        torch._foreach_lerp_(means, self._parameters, 1 / step)
        if means:
            self._iterate_weights = self._swap_weights(means)
        return total.item() / len(examples)

    def _swap_weights(self, values: list[Tensor]) -> list[Tensor]:
        """Copy `values` into the parameters, and return their previous values."""
        previous_weights = [weight.detach().clone() for weight in self._parameters]
        for weight, value in zip(self._parameters, values, strict=True):
            weight.detach().copy_(value)
        return previous_weights

    def run_inference(
        self, example_count: int, compute_output: Callable[[Batch], Tensor], batch_size: int = 1024
    ) -> Tensor:
        """Concatenate `compute_output(rows)` over batches, in eval mode and without gradients."""
        self.network.eval()
        with torch.no_grad(), flush_subnormals(), use_reproducible_arithmetic(self.device):
            return torch.cat(
                [
                    compute_output(batch)
                    for batch in _split_batches(np.arange(example_count), batch_size)
                ]
            )

    def get_weights(self) -> Weights:
        return {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}

    def load_weights(self, weights: Weights) -> None:
        names = self.network.state_dict()
        self.network.load_state_dict({name: torch.tensor(weights[name]) for name in names})

    def get_state(self) -> Weights:
        tensors = self.optimizer.get_state() | {
            f"descent/{n}": w for n, w in enumerate(self._iterate_weights)
        }
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        arrays["pending"] = self._pending_examples
        return add_prefix("network", self.get_weights()) | add_prefix("descent", arrays)

    def load_state(self, state: Weights) -> None:
        self.load_weights(select_prefix(state, "network"))
        arrays = select_prefix(state, "descent")
        self._pending_examples = arrays.pop("pending")
        tensors = {name: torch.tensor(array, device=self.device) for name, array in arrays.items()}
        self.optimizer.load_state(tensors)
        self._iterate_weights = [
            tensors[f"descent/{n}"] for n in range(len(select_prefix(arrays, "descent")))
        ]


def _split_batches(order: Batch, batch_size: int) -> list[Batch]:
    return np.split(order, range(batch_size, len(order), batch_size))
