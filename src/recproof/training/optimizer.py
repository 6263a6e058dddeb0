"""The optimizer of a network with dense and sparse gradients."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.rmsprop import rmsprop

from recproof.training.row_adam import BETA1, BETA2, EPSILON, RowAdam
from recproof.training.settings import OptimizerSettings

RMSPROP_ALPHA = 0.9
MOMENT_NAMES = {"adam": ("exp_avg", "exp_avg_sq"), "rmsprop": ("square_avg",)}


class Optimizer:
    """Passes dense gradients to torch's update rule, and each sparse gradient to a `RowAdam`.

    It calls torch's functional API, because `torch.optim.Optimizer` imports `torch._dynamo`, which
    takes seconds in each process.
    """

    def __init__(self, weights: Sequence[Tensor], settings: OptimizerSettings) -> None:
        self.weights, self.settings = weights, settings
        self.dense_states: dict[int, dict[str, Tensor]] = {}
        self.tables: dict[int, RowAdam] = {}

    def take_step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.weights, materialize_grads=True)
        dense_gradients = {}
        for index, gradient in enumerate(gradients):
            if gradient.is_sparse:
                self._get_row_optimizer(index).take_step(gradient)
            else:
                # The fused step reads memory in order, whatever a tensor's strides.
                dense_gradients[index] = gradient.contiguous()
        if dense_gradients:
            self._update_dense_weights(dense_gradients)

    def get_state(self) -> dict[str, Tensor]:
        state = {
            f"dense/{index}/{name}": tensor
            for index, tensors in self.dense_states.items()
            for name, tensor in tensors.items()
        }
        for index, table in self.tables.items():
            state[f"rows/{index}"] = torch.stack([table.mean, table.square])
            state[f"row-steps/{index}"] = table.steps
        return state

    def load_state(self, state: dict[str, Tensor]) -> None:
        for key, tensor in state.items():
            match key.split("/"):
                case ["dense", index, name]:
                    self._get_dense_state(int(index))[name].copy_(tensor)
                case ["rows", index]:
                    table = self._get_row_optimizer(int(index))
                    table.mean, table.square = tensor
                    table.steps.copy_(state[f"row-steps/{index}"])

    @torch.no_grad()
    def _update_dense_weights(self, gradients: dict[int, Tensor]) -> None:
        weights = [self.weights[index] for index in gradients]
        states = [self._get_dense_state(index) for index in gradients]
        options: dict[str, Any] = {
            "params": weights,
            "grads": list(gradients.values()),
            "state_steps": [state["step"] for state in states],
            "lr": self.settings.learning_rate,
            "weight_decay": self.settings.weight_decay,
            "eps": EPSILON,
            "maximize": False,
            "capturable": weights[0].is_cuda,
        }
        for name in MOMENT_NAMES[self.settings.optimiser]:
            options[f"{name}s"] = [state[name] for state in states]
        if self.settings.optimiser == "rmsprop":
            options |= {"grad_avgs": [], "momentum_buffer_list": [], "momentum": 0}
            rmsprop(alpha=RMSPROP_ALPHA, centered=False, foreach=True, **options)
        else:
            options |= {"max_exp_avg_sqs": [], "amsgrad": False}
            adam(beta1=BETA1, beta2=BETA2, fused=not weights[0].is_meta, **options)

    def _get_dense_state(self, index: int) -> dict[str, Tensor]:
        if index not in self.dense_states:
            weight = self.weights[index]
            state = {
                name: torch.zeros_like(weight) for name in MOMENT_NAMES[self.settings.optimiser]
            }
            # A capturable step count is on the GPU, so that a CUDA graph's replay advances it.
            state["step"] = torch.zeros((), device=weight.device if weight.is_cuda else "cpu")
            self.dense_states[index] = state
        return self.dense_states[index]

    def _get_row_optimizer(self, index: int) -> RowAdam:
        if index not in self.tables:
            learning_rate, weight_decay = self.settings.learning_rate, self.settings.weight_decay
            self.tables[index] = RowAdam(self.weights[index], learning_rate, weight_decay)
        return self.tables[index]
