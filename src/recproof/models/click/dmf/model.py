from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn

from recproof.data.events import IntArray, expand_ranges, filter_lists
from recproof.models.base import FieldVectors, ModelContext
from recproof.models.click.dmf import Settings
from recproof.models.click.history_model import HistoryModel, Samples
from recproof.models.click.towers import Towers
from recproof.models.layers.ragged import compute_uniform_weights, sum_sparse_rows
from recproof.tasks.click import Clicks


class Network(nn.Module):
    """A user's row is the history. An item's column is the other users who clicked on it."""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        super().__init__()
        rows, clicked = training.queries, training.label == 1
        shape = (len(training.catalogue), int(rows.user.max()) + 1)
        pairs = (rows.item[clicked], rows.user[clicked])
        self.columns = csr_array((np.ones(clicked.sum()), pairs), shape)
        self.of_items, self.of_users = (
            nn.Parameter(settings.initial_scale * torch.randn(count, settings.size))
            for count in (training.known, shape[1])
        )
        self.towers = Towers(settings.size, settings.hidden, settings.dropout)

    def forward(self, samples: Samples) -> Tensor:
        history = samples.items[samples.history]
        row = _embed_indicators(
            self.of_items, history, samples.offsets, history < len(self.of_items)
        )
        items, bounds = samples.items[samples.candidate], self.columns.indptr
        indices, offsets = expand_ranges(bounds[items], bounds[items + 1])
        users = self.columns.indices[indices]
        # A training row's own click would leak its label.
        column = _embed_indicators(
            self.of_users, users, offsets, users != samples.user.repeat(np.diff(offsets))
        )
        logits: Tensor = self.towers(row, column)
        return logits


def _embed_indicators(
    table: Tensor, rows: IntArray, offsets: IntArray, mask: NDArray[np.bool_]
) -> Tensor:
    """A linear layer on a 0/1 vector that is scaled to unit norm."""
    rows, offsets = filter_lists(rows, offsets, mask)
    return sum_sparse_rows(table, rows, np.sqrt(compute_uniform_weights(offsets)), offsets)


class Model(HistoryModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)

    def compute_vectors(self) -> FieldVectors:
        return {"item": self.network.of_items.detach().cpu().numpy()}
