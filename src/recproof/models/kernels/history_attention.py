"""a = softmax_j(w · h_j), with h_j = ReLU(h_q + h_k + W_product (q ⊙ k_j)), on the CPU.

Row n has the query `q[n]`, and the keys `keys[history[j]]` for j in `offsets[n]:offsets[n + 1]`.
"""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from recproof.data.events import IntArray
from recproof.models.kernels.arrays import FloatArray, apply_softmax_in_place, to_numpy


class Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        q, keys, W_product, h_q, h_k, w = map(to_numpy, inputs[:-2])
        products = _compute_products(q, keys, *inputs[-2:])
        h = products @ W_product.T
        a = _compute_attention(h, h_q, h_k, w[0], *inputs[-2:])
        ctx.arrays = (q, keys, W_product, w, products, h, a, inputs[-2:])
        return torch.from_numpy(a)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        q, keys, W_product, w, products, h, a, lists = ctx.arrays
        d_h, d_h_q, d_h_k, d_w = _backpropagate_attention(
            to_numpy(gradients[0]), a, h, w[0], len(keys), *lists
        )
        d_q, d_keys = _backpropagate_products(d_h @ W_product, q, keys, *lists)
        arrays = (d_q, d_keys, d_h.T @ products, d_h_q, d_h_k, d_w[None])
        return *map(torch.from_numpy, arrays), None, None


@numba.njit(cache=True, fastmath=True)
def _compute_products(
    q: FloatArray, keys: FloatArray, history: IntArray, offsets: IntArray
) -> FloatArray:
    products = np.empty((len(history), q.shape[1]), np.float32)
    for n in range(len(q)):
        for j in range(offsets[n], offsets[n + 1]):
            key = history[j]
            for i in range(q.shape[1]):
                products[j, i] = q[n, i] * keys[key, i]
    return products


@numba.njit(cache=True, fastmath=True)
def _backpropagate_products(
    d_products: FloatArray, q: FloatArray, keys: FloatArray, history: IntArray, offsets: IntArray
) -> tuple[FloatArray, FloatArray]:
    d_q, d_keys = np.zeros_like(q), np.zeros_like(keys)
    for n in range(len(q)):
        for j in range(offsets[n], offsets[n + 1]):
            key = history[j]
            for i in range(q.shape[1]):
                d_q[n, i] += d_products[j, i] * keys[key, i]
            for i in range(q.shape[1]):
                d_keys[key, i] += d_products[j, i] * q[n, i]
    return d_q, d_keys


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _compute_attention(
    h: FloatArray,
    h_q: FloatArray,
    h_k: FloatArray,
    w: FloatArray,
    history: IntArray,
    offsets: IntArray,
) -> FloatArray:
    """`h` holds W_product (q ⊙ k_j), and is overwritten with h_j."""
    a = np.empty(len(history), np.float32)
    for n in range(len(h_q)):
        for j in range(offsets[n], offsets[n + 1]):
            key, score = history[j], np.float32(0)
            for i in range(len(w)):
                value = max(h[j, i] + h_q[n, i] + h_k[key, i], np.float32(0))
                h[j, i] = value
                score += value * w[i]
            a[j] = score
        apply_softmax_in_place(a, offsets[n], offsets[n + 1])
    return a


@numba.njit(cache=True, fastmath=True)
def _backpropagate_attention(
    d_a: FloatArray,
    a: FloatArray,
    h: FloatArray,
    w: FloatArray,
    key_count: int,
    history: IntArray,
    offsets: IntArray,
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    d_h, d_w = np.empty_like(h), np.zeros_like(w)
    d_h_q = np.zeros((len(offsets) - 1, len(w)), np.float32)
    d_h_k = np.zeros((key_count, len(w)), np.float32)
    for n in range(len(d_h_q)):
        mean = np.float32(0)
        for j in range(offsets[n], offsets[n + 1]):
            mean += d_a[j] * a[j]
        for j in range(offsets[n], offsets[n + 1]):
            key, d_score = history[j], a[j] * (d_a[j] - mean)
            for i in range(len(w)):
                d_w[i] += d_score * h[j, i]
                d_h[j, i] = d_score * w[i] * np.float32(h[j, i] > 0)
            for i in range(len(w)):
                d_h_q[n, i] += d_h[j, i]
                d_h_k[key, i] += d_h[j, i]
    return d_h, d_h_q, d_h_k, d_w
