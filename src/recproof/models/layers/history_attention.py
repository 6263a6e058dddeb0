"""Attention of a candidate q over history items k: a = softmax(w · ReLU(W [q; k; q−k; q⊙k] + b))

The layer is linear before its ReLU, so the term h_q is computed once per row and h_k once per
distinct item. Only q⊙k is computed per pair.
"""

import torch.nn.functional as F
from torch import Tensor, nn

from recproof.models.kernels.history_attention import Attention
from recproof.models.layers.layout import Indices, Layout, Offsets
from recproof.models.layers.ragged import select_rows, uses_numba


class HistoryAttention(nn.Module):
    """DIN's attention unit, with a softmax over each history.

    Args:
        size: The size of an item vector.
        hidden_size: The width of the hidden layer.
        interacts: If false, the input is [q; k], without q−k and q⊙k.
    """

    def __init__(self, size: int, hidden_size: int, interacts: bool = True) -> None:
        super().__init__()
        self.hidden = nn.Linear((4 if interacts else 2) * size, hidden_size)
        self.score = nn.Linear(hidden_size, 1, bias=False)

    def forward(self, q: Tensor, items: Tensor, history: Indices, offsets: Offsets) -> Tensor:
        """Compute the attention weights.

        Args:
            q: The candidates' vectors, of shape (rows, size).
            items: The vectors of the batch's distinct items.
            history: The concatenated histories, as indices into `items`.
            offsets: The boundaries of each row's history.

        Returns:
            One weight for each element of `history`.
        """
        W_q, W_k, *interaction_weights = self.hidden.weight.split(q.shape[1], dim=1)
        W_difference, W_product = interaction_weights or (0, W_q[:, :0])
        h_q = F.linear(q, W_q + W_difference, self.hidden.bias)
        h_k = F.linear(items, W_k - W_difference)
        if not interaction_weights:
            q, items = q.detach()[:, :0], items.detach()[:, :0]
        attend = Attention.apply if uses_numba(q, offsets) else attend_with_torch
        weights: Tensor = attend(q, items, W_product, h_q, h_k, self.score.weight, history, offsets)
        return weights


def attend_with_torch(
    q: Tensor,
    items: Tensor,
    W_product: Tensor,
    h_q: Tensor,
    h_k: Tensor,
    w: Tensor,
    history: Indices,
    offsets: Offsets,
) -> Tensor:
    """The `Attention` kernel in torch operations, for GPUs."""
    layout = Layout.from_offsets(offsets, q.device)
    n, k = layout.list_indices, history
    hidden = select_rows(h_q, n) + select_rows(h_k, k)
    if W_product.numel():
        hidden = hidden + F.linear(select_rows(q, n) * select_rows(items, k), W_product)
    scores = layout.to_grid(hidden.relu() @ w[0])
    # A finite mask value keeps an empty history's softmax finite.
    return layout.from_grid(scores.where(layout.grid_mask, -1e30).softmax(1))
