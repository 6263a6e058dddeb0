"""y_f = max_t Σ_p K[p, f] · E[word_{t+p}] for each document and filter f, on the CPU.

Each distinct word is multiplied by K once, so a window's score is a sum of rows. Only the argmax
window has a gradient, so the backward pass visits one window per document and filter.
"""

from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recproof.data.events import IntArray
from recproof.models.kernels.arrays import FloatArray


class ConvolutionMaxPool(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, E: Tensor, K: Tensor, tokens: IntArray, offsets: IntArray) -> Tensor:
        width, filter_count, _ = K.shape
        products = E @ K.flatten(0, 1).T
        y, starts = _find_max_windows(
            products.view(-1, width, filter_count).numpy(), tokens, offsets
        )
        ctx.save_for_backward(E, K)
        ctx.windows = (tokens, offsets, starts)
        return torch.from_numpy(y)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor, None, None]:
        E, K = (tensor.detach().numpy() for tensor in ctx.saved_tensors)
        trains_words = ctx.needs_input_grad[0]
        tokens, offsets, starts = ctx.windows
        d_E, d_K = _backpropagate_max_windows(
            gradients[0].contiguous().numpy(),
            E,
            K,
            tokens,
            offsets,
            starts,
            trains_words,
        )
        return (
            torch.from_numpy(d_E) if trains_words else None,
            torch.from_numpy(d_K),
            None,
            None,
        )


@numba.njit(cache=True)
def _find_max_windows(
    products: FloatArray, tokens: IntArray, offsets: IntArray
) -> tuple[FloatArray, NDArray[np.int32]]:
    """Return each document's maximum score per filter, and the start t of that window."""
    _, width, filter_count = products.shape
    y = np.full((len(offsets) - 1, filter_count), -np.inf, np.float32)
    starts = np.zeros(y.shape, np.int32)
    scores = np.empty(filter_count, np.float32)
    for document in range(len(y)):
        words = tokens[offsets[document] : offsets[document + 1]]
        max_scores, max_starts = y[document], starts[document]
        for t in range(max(len(words) - width + 1, 1)):
            scores[:] = 0
            for p in range(min(width, len(words))):
                row = products[words[t + p], p]
                for f in range(filter_count):
                    scores[f] += row[f]
            for f in range(filter_count):
                is_greater = scores[f] > max_scores[f]
                max_scores[f] = scores[f] if is_greater else max_scores[f]
                max_starts[f] = np.int32(t) if is_greater else max_starts[f]
    return y, starts


@numba.njit(cache=True)
def _backpropagate_max_windows(
    d_y: FloatArray,
    E: FloatArray,
    K: FloatArray,
    tokens: IntArray,
    offsets: IntArray,
    starts: NDArray[np.int32],
    trains_words: bool,
) -> tuple[FloatArray, FloatArray]:
    """Return d_E, which is empty unless `trains_words`, and d_K."""
    width, filter_count, size = K.shape
    d_E = np.zeros((len(E) if trains_words else 0, size), np.float32)
    d_K = np.zeros_like(K)
    for document in range(len(d_y)):
        words = tokens[offsets[document] : offsets[document + 1]]
        for f in range(filter_count):
            d_y_f = d_y[document, f]
            if d_y_f == 0:
                continue
            for p in range(min(width, len(words))):
                word = words[starts[document, f] + p]
                for k in range(size):
                    d_K[p, f, k] += d_y_f * E[word, k]
                if trains_words:
                    for k in range(size):
                        d_E[word, k] += d_y_f * K[p, f, k]
    return d_E, d_K
