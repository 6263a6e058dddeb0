import numpy as np
import torch
from torch import Tensor, nn

from recproof.data.baskets import find_run_starts
from recproof.data.events import IntArray, compute_offsets, expand_ranges, filter_lists
from recproof.models.backbones import BackboneModel, Encoder, Examples
from recproof.models.base import ModelContext
from recproof.models.layers.layout import Offsets
from recproof.models.layers.ragged import select_rows
from recproof.models.next_item.bert4rec import Settings
from recproof.models.next_item.positions import PositionalTransformer
from recproof.tasks.next_item import Histories, Sequences
from recproof.training.devices import to_device


class Network(Encoder):
    is_bidirectional = True
    supports_layout = True

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.masking, self.last_only = settings.masking, settings.last_only
        self.mask = nn.Parameter(settings.initial_scale * torch.randn(settings.size))
        self.transformer = PositionalTransformer(settings, causal=False)

    def forward(self, x: Tensor, offsets: Offsets, output_indices: IntArray) -> Tensor:
        """The items at `output_indices` are masked."""
        is_masked = x.new_zeros(len(x), 1, dtype=torch.bool)
        x = self.mask.where(is_masked.index_fill_(0, to_device(output_indices, x.device), True), x)
        states: Tensor = self.transformer(x, offsets, output_indices)
        return states

    def encode_gap(self, table: Tensor, left: Histories, right: Histories) -> Tensor:
        offsets = compute_offsets(left.end - left.start + 1 + right.end - right.start)
        gaps, items = offsets[:-1] + left.end - left.start, np.zeros(offsets[-1], np.int64)
        items[expand_ranges(offsets[:-1], gaps)[0]] = left.joined()[0]
        items[expand_ranges(gaps + 1, offsets[1:])[0]] = right.joined()[0]
        return self.forward(select_rows(table, items), offsets, gaps)

    def build_examples(
        self, windows: Histories, basket_start: IntArray, rng: np.random.Generator
    ) -> Examples:
        """Mask whole baskets. One mask replaces a basket, and predicts each of its items."""
        events, offsets = expand_ranges(windows.start, windows.end)
        lengths, items = np.diff(offsets), windows.items[events]
        is_first = basket_start[events] == events
        is_first[offsets[:-1]] = True
        first_indices = find_run_starts(is_first)
        is_cloze = (rng.random(len(lengths)) >= self.last_only).repeat(lengths)
        is_masked = is_first & is_cloze & (rng.random(offsets[-1]) < self.masking)
        has_mask = np.logical_or.reduceat(is_masked, offsets[:-1])
        is_masked[first_indices[offsets[1:] - 1]] |= ~has_mask
        is_target = is_masked[first_indices]
        is_input = is_first | ~is_target
        state_indices = is_input.cumsum()[is_target] - 1
        return Examples(*filter_lists(items, offsets, is_input), state_indices, items[is_target])


class Model(BackboneModel):
    def __init__(
        self, settings: Settings, training: Sequences, model_context: ModelContext
    ) -> None:
        super().__init__(Network, settings, training, model_context)
