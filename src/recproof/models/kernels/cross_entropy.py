"""L = −Σ_n w_n log p_n[target_n], with p_n = softmax(h_n Eᵀ + correction).

The gradients are computed with the loss, one chunk of rows at a time, so no logits are stored.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from recproof.data.events import IntArray
from recproof.models.kernels.arrays import FloatArray
from recproof.training.devices import to_device

# A CPU's chunk is small, so that a sampled softmax's logits stay in its cache.
CPU_CHUNK_ROWS, GPU_CHUNK_LOGITS = 128, 2**27


class CrossEntropy(torch.autograd.Function):
    """The arguments after `E` are the fields of `layers.item_softmax.CandidateSet`."""

    @staticmethod
    def forward(
        ctx: Any,
        h: Tensor,
        E: Tensor,
        target_indices: IntArray,
        correction: FloatArray | None,
        excluded: IntArray | None,
        target_weights: FloatArray | None,
    ) -> Tensor:
        device = h.device
        chunk_size = CPU_CHUNK_ROWS if h.is_cpu else max(GPU_CHUNK_LOGITS // len(E), 64)
        targets = to_device(target_indices, device)
        d_h, d_E = torch.empty_like(h), torch.zeros_like(E)
        losses = h.new_empty(len(h))
        if target_weights is None:
            w = h.new_full((len(h), 1), 1 / max(len(h), 1))
        else:
            w = to_device(target_weights, device)[:, None]
        buffer = h.new_empty(min(chunk_size, len(h)), len(E))
        for start in range(0, len(h), chunk_size):
            chunk = slice(start, start + chunk_size)
            logits = torch.mm(h[chunk], E.T, out=buffer[: len(h) - start])
            target_cells = (torch.arange(len(logits), device=device), targets[chunk])
            target_logits = logits[target_cells]
            if correction is not None:
                logits += to_device(correction, device)
                logits[target_cells] = target_logits
            if excluded is not None:
                rows, columns = np.nonzero(excluded[chunk] >= 0)
                excluded_cells = rows * len(E) + excluded[chunk][rows, columns]
                logits.view(-1).index_fill_(0, to_device(excluded_cells, device), -torch.inf)
            p = torch.softmax(logits, 1, out=logits)
            losses[chunk] = -p[target_cells].clamp(min=1e-30).log()
            # p − onehot(target) is the gradient with respect to the logits.
            p[target_cells] -= 1
            d_h[chunk] = p @ E * w[chunk]
            d_E += p.T @ (h[chunk] * w[chunk])
        ctx.gradients = (d_h, d_E)
        return losses @ w[:, 0]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * gradients[0] for gradient in ctx.gradients), None, None, None, None
