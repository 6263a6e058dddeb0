"""Index arithmetic for ragged lists on a device, with shapes that do not depend on the values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from recproof.data.events import IntArray
from recproof.training.cuda_graphs import pad_array, round_up_size
from recproof.training.devices import to_device

type Indices = IntArray | Tensor
type Offsets = IntArray | Layout


@dataclass(frozen=True)
class Layout:
    """List `n` is `offsets[n]:offsets[n + 1]` of `capacity` elements. The rest are padding.

    The properties need `offsets` as a tensor. The grid has a row of `max_length` for each list.
    """

    offsets: Any
    capacity: int
    max_length: int

    @classmethod
    def from_offsets(cls, offsets: Offsets, device: torch.device) -> "Layout":
        if isinstance(offsets, Layout):
            return offsets
        return cls(
            to_device(offsets, device), int(offsets[-1]), int(np.diff(offsets).max(initial=1))
        )

    @cached_property
    def lengths(self) -> Tensor:
        return torch.diff(self.offsets)

    @cached_property
    def list_indices(self) -> Tensor:
        """Each element's list. Padding counts as part of the last one."""
        return torch.searchsorted(self.offsets[1:-1], self._element_indices, right=True)

    @cached_property
    def is_element(self) -> Tensor:
        return torch.lt(self._element_indices, self.offsets[-1])

    @cached_property
    def distances_from_end(self) -> Tensor:
        ends: Tensor = self.offsets[1:][self.list_indices]
        return (ends - 1 - self._element_indices).clamp(min=0)

    @cached_property
    def grid_mask(self) -> Tensor:
        return self._columns < self.lengths[:, None]

    def to_grid(self, values: Tensor) -> Tensor:
        """Shape (lists, `max_length`, ...), with zeros after each list."""
        grid: Tensor = _Rearrange.apply(values, *self._permutations)
        return torch.unflatten(grid, 0, self.grid_mask.shape)

    def from_grid(self, grid: Tensor) -> Tensor:
        """The inverse of `to_grid`, with zeros as padding."""
        values: Tensor = _Rearrange.apply(grid.flatten(0, 1), *self._permutations[::-1])
        return values

    @cached_property
    def _element_indices(self) -> Tensor:
        return torch.arange(self.capacity, device=self.offsets.device)

    @cached_property
    def _columns(self) -> Tensor:
        return torch.arange(self.max_length, device=self.offsets.device)

    @cached_property
    def _permutations(self) -> tuple[Tensor, Tensor]:
        """Each grid cell's element, and each element's cell. One past the end stands for none."""
        elements = (self.offsets[:-1, None] + self._columns).where(self.grid_mask, self.capacity)
        columns = self._element_indices - self.offsets[self.list_indices]
        cells = columns.add(self.list_indices, alpha=self.max_length)
        return elements.flatten(), cells.where(self.is_element, elements.numel())


def pad_offsets(offsets: IntArray, *, pad_lists: bool = False) -> Layout:
    """The layout of padded elements. With `pad_lists`, empty lists round up their count too."""
    max_length = round_up_size(int(np.diff(offsets).max()))
    if pad_lists:
        offsets = np.append(0, pad_array(offsets[1:], offsets[-1]))
    return Layout(offsets, round_up_size(int(offsets[-1])), max_length)


class _Rearrange(torch.autograd.Function):
    """No index repeats, so the backward pass is a gather too."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, indices: Tensor, inverse: Tensor) -> Tensor:
        ctx.inverse = inverse
        return _gather_or_zero(values, indices)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _gather_or_zero(gradients[0], ctx.inverse), None, None


def _gather_or_zero(values: Tensor, indices: Tensor) -> Tensor:
    return torch.cat([values, values.new_zeros(1, *values.shape[1:])]).index_select(0, indices)
