"""A Transformer with position embeddings, indexed by the distance from the sequence's end."""

import numpy as np
import torch
from torch import Tensor, nn

from recproof.models.layers.dropout import Dropout
from recproof.models.layers.layout import Indices, Layout, Offsets
from recproof.models.layers.ragged import select_rows
from recproof.models.layers.transformer import Transformer
from recproof.models.sequence_settings import TransformerSettings


class PositionalTransformer(nn.Module):
    def __init__(self, settings: TransformerSettings, causal: bool) -> None:
        super().__init__()
        size, dropout = settings.size, settings.dropout
        self.positions = nn.Parameter(
            settings.initial_scale * torch.randn(settings.length + 1, size)
        )
        self.norm, self.dropout = nn.LayerNorm(size), Dropout(dropout)
        self.transformer = Transformer(
            size, settings.layers, settings.heads, settings.widening * size, dropout, causal
        )

    def forward(self, x: Tensor, offsets: Offsets, output_indices: Indices) -> Tensor:
        from_end: Indices
        if isinstance(offsets, Layout):
            from_end = offsets.distances_from_end
        else:
            from_end = offsets[1:].repeat(np.diff(offsets)) - 1 - np.arange(len(x))
        x = self.dropout(self.norm(x + select_rows(self.positions, from_end)))
        states: Tensor = self.transformer(x, offsets, output_indices)
        return states
