"""Replays training steps as CUDA graphs, one graph for each batch shape.

A step is hundreds of small kernels, whose launches take longer than their work. A batch is
padded to one of a few shapes, which depend on that batch alone, so a resumed run repeats exactly.
"""

import gc
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recproof.training.devices import to_device


def round_up_size(size: int) -> int:
    """The next of 16, 24, 32, 48, 64, 96 and so on."""
    power = 1 << max(size - 1, 15).bit_length()
    return power * 3 // 4 if 16 < size <= power * 3 // 4 else power


def pad_array(
    array: NDArray[Any], fill_value: float = 0, round_size: Callable[[int], int] = round_up_size
) -> NDArray[Any]:
    padded = np.full(round_size(len(array)), fill_value, array.dtype)
    padded[: len(array)] = array
    return padded


def pad_indices(
    indices: NDArray[Any], round_size: Callable[[int], int] = round_up_size
) -> NDArray[Any]:
    """Pad with repeats, since a sparse optimiser would update any further row."""
    return np.resize(indices, round_size(len(indices)))


def map_leaves(function: Callable[[Any], Any], batch: Any) -> Any:
    """Apply `function` to each value in nested tuples and dataclasses."""
    if isinstance(batch, tuple):
        return tuple(map_leaves(function, value) for value in batch)
    if is_dataclass(batch) and not isinstance(batch, type):
        values = {field.name: getattr(batch, field.name) for field in fields(batch)}
        return replace(batch, **{name: map_leaves(function, v) for name, v in values.items()})
    return function(batch)


def get_leaves(batch: Any) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(leaves.append, batch)
    return leaves


def send_batch[B](batch: B, device: torch.device) -> B:
    sent: B = map_leaves(lambda v: to_device(v, device) if isinstance(v, np.ndarray) else v, batch)
    return sent


@dataclass(frozen=True)
class _CapturedStep:
    graph: torch.cuda.CUDAGraph
    inputs: list[Any]
    loss: Tensor


class StepGraphs[B]:
    """Runs `step` eagerly on a shape's first batch, captures it on the second, then replays it."""

    def __init__(self, step: Callable[[B], Tensor], device: torch.device) -> None:
        self.step, self.device = step, device
        self.stream, self.memory_pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self.captured: dict[tuple[Any, ...], _CapturedStep | None] = {}

    def run_step(self, batch: B) -> Tensor:
        """Return the loss, which is valid until the next call."""
        leaves = get_leaves(batch)
        shape = tuple(getattr(leaf, "shape", leaf) for leaf in leaves)
        if shape not in self.captured:
            self.captured[shape] = None
            return self._warm_up(send_batch(batch, self.device))
        if captured := self.captured[shape]:
            for buffer, leaf in zip(captured.inputs, leaves, strict=True):
                if isinstance(leaf, np.ndarray):
                    buffer.copy_(torch.from_numpy(leaf).pin_memory(), non_blocking=True)
        else:
            captured = self.captured[shape] = self._capture_step(send_batch(batch, self.device))
        captured.graph.replay()
        return captured.loss

    def _warm_up(self, batch: B) -> Tensor:
        """Libraries and the optimiser allocate their state here, outside any graph."""
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            loss = self.step(batch)
        torch.cuda.current_stream().wait_stream(self.stream)
        return loss

    def _capture_step(self, batch: B) -> _CapturedStep:
        graph = torch.cuda.CUDAGraph()
        with ExitStack() as cleanup:
            # Collecting an earlier model's graphs during a capture would invalidate the capture.
            if gc.isenabled():
                cleanup.callback(gc.enable)
                gc.disable()
            with torch.cuda.graph(graph, self.memory_pool, self.stream):
                loss = self.step(batch)
        return _CapturedStep(graph, get_leaves(batch), loss)
