"""Transformer blocks on concatenated sequences, without padding."""

import torch.nn.functional as F
from torch import Tensor, nn

from recproof.models.kernels.self_attention import SelfAttention
from recproof.models.layers.dropout import Dropout
from recproof.models.layers.layout import Indices, Layout, Offsets
from recproof.models.layers.ragged import select_rows, uses_numba


class Block(nn.Module):
    """Self-attention, then a feed-forward layer, each added to its input and normalised."""

    def __init__(
        self, size: int, head_count: int, feedforward_size: int, dropout: float, causal: bool
    ) -> None:
        super().__init__()
        self.head_count, self.causal = head_count, causal
        self.qkv, self.mix = nn.Linear(size, 3 * size), nn.Linear(size, size)
        self.widen, self.narrow = (
            nn.Linear(size, feedforward_size),
            nn.Linear(feedforward_size, size),
        )
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(2))
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, offsets: Offsets, output_indices: Indices | None) -> Tensor:
        """Return the outputs at `output_indices`, or at all positions if it is None."""
        attend = SelfAttention.apply if uses_numba(x, offsets) else attend_with_torch
        qkv = self.qkv(x).view(len(x), 3, self.head_count, x.shape[1] // self.head_count)
        attended = attend(qkv, offsets, output_indices, self.causal).flatten(1)
        if output_indices is not None:
            x = select_rows(x, output_indices)
        x = self.norms[0](x + self.dropout(self.mix(attended)))
        outputs: Tensor = self.norms[1](x + self.dropout(self.narrow(F.gelu(self.widen(x)))))
        return outputs


class Transformer(nn.Module):
    """A stack of post-norm encoder blocks, without position embeddings.

    Args:
        size: The size of the input and output vectors.
        layer_count: The number of blocks.
        head_count: The number of attention heads, which must divide `size`.
        feedforward_size: The width of the feed-forward layer.
        dropout: The dropout rate after each sublayer.
        causal: Whether a position is masked from the positions before it.
    """

    def __init__(
        self,
        size: int,
        layer_count: int,
        head_count: int,
        feedforward_size: int,
        dropout: float,
        causal: bool = False,
    ) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            Block(size, head_count, feedforward_size, dropout, causal) for _ in range(layer_count)
        )

    def forward(self, x: Tensor, offsets: Offsets, output_indices: Indices | None) -> Tensor:
        """Map `x`, of shape (positions, size), to the states at `output_indices` (None: all)."""
        if not x.is_cpu:
            offsets = Layout.from_offsets(offsets, x.device)
        for block in self.blocks:
            x = block(x, offsets, output_indices if block is self.blocks[-1] else None)
        return x


def attend_with_torch(
    qkv: Tensor, offsets: Offsets, output_indices: Indices | None, causal: bool
) -> Tensor:
    """The `SelfAttention` kernel on padded sequences, for GPUs."""
    layout = Layout.from_offsets(offsets, qkv.device)
    q, k, v = layout.to_grid(qkv).permute(2, 0, 3, 1, 4)
    # Padding comes last, so a causal mask hides it too.
    mask = None if causal else layout.grid_mask[:, None, None]
    grid = F.scaled_dot_product_attention(q, k, v, mask, is_causal=causal)
    attended = layout.from_grid(grid.transpose(1, 2))
    return attended if output_indices is None else select_rows(attended, output_indices)
