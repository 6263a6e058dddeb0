"""Operations on ragged lists, stored concatenated. List `n` is `offsets[n]:offsets[n + 1]`."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from recproof.data.events import IntArray
from recproof.models.kernels.arrays import FloatArray, find_unique
from recproof.models.kernels.weighted_sum import WeightedSum
from recproof.models.layers.layout import Indices, Layout, Offsets
from recproof.training.devices import to_device


def select_rows(values: Tensor, rows: Indices) -> Tensor:
    """Return `values[rows]` for a NumPy array or tensor `rows`."""
    indices = to_device(rows, values.device)
    if values.is_cuda and values.ndim == 2 and values.shape[1]:
        # The deterministic gradient of `index_select` adds a row's repeats one after another.
        return F.embedding(indices, values)
    return values.index_select(0, indices)


def compute_uniform_weights(offsets: IntArray) -> FloatArray:
    """Return 1 / length for each element of each list."""
    lengths = np.diff(offsets)
    return (1 / np.maximum(lengths, 1)).astype(np.float32).repeat(lengths)


def get_mean_weights(offsets: Offsets, device: torch.device) -> Tensor:
    if isinstance(offsets, Layout):
        return offsets.is_element / offsets.lengths.clamp(min=1)[offsets.list_indices]
    return to_device(compute_uniform_weights(offsets), device)


def uses_numba(values: Tensor, offsets: Offsets) -> bool:
    return values.is_cpu and not isinstance(offsets, Layout)


def sum_weighted_rows(table: Tensor, rows: Indices, weights: Tensor, offsets: Offsets) -> Tensor:
    """Compute Σ_j weights[j] · table[rows[j]] over each list.

    Args:
        table: Vectors, of shape (table rows, size).
        rows: The concatenated lists of indices into `table`.
        weights: One weight for each element of `rows`.
        offsets: The list boundaries in `rows`.

    Returns:
        A tensor of shape (lists, size). An empty list gives zeros.
    """
    add = WeightedSum.apply if uses_numba(table, offsets) else sum_with_torch
    sums: Tensor = add(table, rows, weights, offsets)
    return sums


def average_rows(table: Tensor, rows: IntArray, offsets: IntArray) -> Tensor:
    return sum_weighted_rows(table, rows, get_mean_weights(offsets, table.device), offsets)


def sum_sparse_rows(
    table: Tensor, rows: IntArray, weights: FloatArray, offsets: IntArray
) -> Tensor:
    """`sum_weighted_rows` with a sparse gradient, so a step updates only `table[rows]`."""
    unique_rows, indices = find_unique(rows, len(table))
    vectors = F.embedding(to_device(unique_rows, table.device), table, sparse=True)
    return sum_weighted_rows(vectors, indices, to_device(weights, table.device), offsets)


def sum_with_torch(table: Tensor, rows: Indices, weights: Tensor, offsets: Offsets) -> Tensor:
    """Padding must have zero weights."""
    starts = Layout.from_offsets(offsets, table.device).offsets[:-1]
    indices = to_device(rows, table.device)
    return F.embedding_bag(indices, table, starts, mode="sum", per_sample_weights=weights)
