"""y_i = Σ_j a_ij v_j, with a_i = softmax_j(q_i · k_j / √size), on the CPU.

`qkv` has the shape (positions, 3, heads, size). A query attends only within its sequence.
"""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from recproof.data.events import IntArray, compute_offsets
from recproof.models.kernels.arrays import FloatArray, apply_softmax_in_place, to_numpy

Q, K, V = range(3)


class SelfAttention(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, qkv: Tensor, offsets: IntArray, query_indices: IntArray | None, causal: bool
    ) -> Tensor:
        query_indices = np.arange(len(qkv)) if query_indices is None else query_indices
        sequences = np.searchsorted(offsets, query_indices, "right") - 1
        first_keys = offsets[sequences]
        pair_offsets = compute_offsets(
            (query_indices + 1 if causal else offsets[sequences + 1]) - first_keys
        )
        y, a = _run_forward(to_numpy(qkv), query_indices, first_keys, pair_offsets)
        ctx.arrays = (to_numpy(qkv), query_indices, first_keys, pair_offsets, a)
        return torch.from_numpy(y)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        return (
            torch.from_numpy(_run_backward(to_numpy(gradients[0]), *ctx.arrays)),
            None,
            None,
            None,
        )


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _run_forward(
    qkv: FloatArray, query_indices: IntArray, first_keys: IntArray, pair_offsets: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Query `n` attends to the keys from `first_keys[n]` on, one for each of its pairs."""
    _, _, heads, size = qkv.shape
    y = np.zeros((len(query_indices), heads, size), np.float32)
    a, scale = np.empty((heads, pair_offsets[-1]), np.float32), np.float32(size**-0.5)
    for n, i in enumerate(query_indices):
        shift = first_keys[n] - pair_offsets[n]
        for head in range(heads):
            for pair in range(pair_offsets[n], pair_offsets[n + 1]):
                score = np.float32(0)
                for c in range(size):
                    score += qkv[i, Q, head, c] * qkv[pair + shift, K, head, c]
                a[head, pair] = score * scale
            apply_softmax_in_place(a[head], pair_offsets[n], pair_offsets[n + 1])
            for pair in range(pair_offsets[n], pair_offsets[n + 1]):
                a_ij = a[head, pair]
                for c in range(size):
                    y[n, head, c] += a_ij * qkv[pair + shift, V, head, c]
    return y, a


@numba.njit(cache=True, fastmath=True)
def _run_backward(
    d_y: FloatArray,
    qkv: FloatArray,
    query_indices: IntArray,
    first_keys: IntArray,
    pair_offsets: IntArray,
    a: FloatArray,
) -> FloatArray:
    _, _, heads, size = qkv.shape
    d_qkv, d_a = np.zeros_like(qkv), np.empty(pair_offsets[-1], np.float32)
    scale = np.float32(size**-0.5)
    for n, i in enumerate(query_indices):
        shift = first_keys[n] - pair_offsets[n]
        for head in range(heads):
            mean = np.float32(0)
            for pair in range(pair_offsets[n], pair_offsets[n + 1]):
                a_ij, d_a_ij = a[head, pair], np.float32(0)
                for c in range(size):
                    d_a_ij += d_y[n, head, c] * qkv[pair + shift, V, head, c]
                    d_qkv[pair + shift, V, head, c] += a_ij * d_y[n, head, c]
                d_a[pair] = d_a_ij
                mean += a_ij * d_a_ij
            for pair in range(pair_offsets[n], pair_offsets[n + 1]):
                d_score = a[head, pair] * (d_a[pair] - mean) * scale
                for c in range(size):
                    d_qkv[i, Q, head, c] += d_score * qkv[pair + shift, K, head, c]
                for c in range(size):
                    d_qkv[pair + shift, K, head, c] += d_score * qkv[i, Q, head, c]
    return d_qkv
