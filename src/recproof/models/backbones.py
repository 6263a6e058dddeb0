"""The base of next-item models that score items by the inner product with an encoder's state."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from recproof.core.errors import RecproofError
from recproof.data.events import IntArray, expand_ranges
from recproof.data.splitting.storage import UNKNOWN
from recproof.evaluation.ranks import Scores
from recproof.models.base import FieldVectors, ModelContext
from recproof.models.device_ranking import rank_on_device
from recproof.models.layers.item_softmax import CandidateSet
from recproof.models.layers.layout import Offsets, pad_offsets
from recproof.models.layers.ragged import select_rows
from recproof.models.neural import NeuralModel, PaddedLoss
from recproof.models.sequence_settings import BackboneSettings
from recproof.tasks.next_item import Histories, Sequences, find_target_ranges
from recproof.training.cuda_graphs import pad_indices, round_up_size
from recproof.training.devices import to_device, use_onednn_matmul
from recproof.training.gradient import Batch

# For its first hundred steps or so, BERT4Rec learns only popularity, and seems to have converged.
MIN_EXAMPLES = 4096
# A CPU batch is padded to a multiple of this size, so that oneDNN reuses its compiled kernels.
CPU_SIZE_MULTIPLE = 32
NO_SEQUENCE_ERROR = "no user has training events at two times, so there is no sequence to learn"


class Examples(NamedTuple):
    """Input sequences. The state at `state_indices[n]` predicts the item `targets[n]`."""

    items: IntArray
    offsets: IntArray
    state_indices: IntArray
    targets: IntArray


class Encoder(nn.Module):
    """The base class of sequence encoders, which `BackboneModel` trains.

    A left-to-right encoder implements only `forward`. A bidirectional one also overrides
    `encode_gap` and `build_examples`.

    Attributes:
        is_bidirectional: Whether a state depends on later items too.
        supports_layout: Whether `forward` also accepts a `Layout` as `offsets` and a tensor as
            `output_indices`, which CUDA graphs require.
    """

    is_bidirectional = False
    supports_layout = False

    @abstractmethod
    def forward(self, x: Tensor, offsets: Offsets, output_indices: IntArray) -> Tensor:
        """Encode a batch of sequences.

        Args:
            x: The item vectors of all sequences, concatenated, of shape (positions, size).
            offsets: Sequence `n` is `x[offsets[n]:offsets[n + 1]]`.
            output_indices: The positions whose states to return.

        Returns:
            A tensor of shape (len(output_indices), size).
        """

    def encode_gap(self, table: Tensor, left: Histories, right: Histories) -> Tensor:
        """Encode the context of one missing item per row.

        Args:
            table: A vector for each item of the catalogue.
            left: The items before each gap.
            right: The items after each gap, which a left-to-right encoder ignores.

        Returns:
            The state that predicts each missing item, or zeros for an empty context.
        """
        items, offsets = left.joined()
        rows = np.flatnonzero(left.end > left.start)
        states = table.new_zeros(len(left), table.shape[1])
        if len(rows):
            gap_states = self(select_rows(table, items), np.unique(offsets), offsets[rows + 1] - 1)
            states = states.index_copy(0, to_device(rows, table.device), gap_states)
        return states

    def build_examples(
        self, windows: Histories, basket_start: IntArray, rng: np.random.Generator
    ) -> Examples:
        """Predict each item from the state at the last item before its basket."""
        items, offsets = Histories(windows.items, windows.start, windows.end - 1).joined()
        targets, target_offsets = expand_ranges(*find_target_ranges(windows, basket_start))
        shifts = (offsets[:-1] - windows.start).repeat(np.diff(target_offsets))
        return Examples(items, offsets, basket_start[targets] - 1 + shifts, windows.items[targets])


def cut_windows(users: Histories, length: int) -> Histories:
    """Cut histories, from their ends, so that each item but the first is a target once."""
    counts = np.maximum(-((users.start + 1 - users.end) // length), 0)
    window_indices, _ = expand_ranges(np.zeros_like(counts), counts)
    if not len(window_indices):
        raise RecproofError(NO_SEQUENCE_ERROR)
    end = users.end.repeat(counts) - window_indices * length
    return Histories(users.items, np.maximum(users.start.repeat(counts), end - length - 1), end)


def truncate_histories(histories: Histories, length: int) -> Histories:
    start = np.maximum(histories.start, histories.end - length)
    return Histories(histories.items, start, histories.end)


def score_items(states: Tensor, table: Tensor) -> Tensor:
    """Return `states @ table.T`."""
    if not states.is_cpu:
        return states @ table.T
    # NumPy reuses the previous chunk's memory. torch's aligned allocation page-faults each time.
    scores = torch.from_numpy(np.empty((len(states), len(table)), np.float32))
    with use_onednn_matmul(states.device):
        return torch.mm(states, table.T, out=scores)


def _round_up_cpu_size(size: int) -> int:
    return size + -size % CPU_SIZE_MULTIPLE


@dataclass(frozen=True)
class SequenceBatch:
    # The sequences' items, followed by the softmax's.
    items: IntArray
    offsets: Offsets
    state_indices: IntArray
    candidate_set: CandidateSet


class Backbone(nn.Module):
    def __init__(self, settings: BackboneSettings, item_count: int, encoder: Encoder) -> None:
        super().__init__()
        self.table = nn.Parameter(settings.initial_scale * torch.randn(item_count, settings.size))
        self.encoder = encoder


class BackboneModel(NeuralModel[Backbone, Histories]):
    """Trains an `Encoder` and an item table with a softmax over their inner products.

    Args:
        encoder: Creates the encoder from `settings`.
        settings: The model's settings.
        training: The training sequences.
        model_context: The context that was passed to the model.
    """

    min_examples = MIN_EXAMPLES

    def __init__(
        self,
        encoder: Callable[[Any], Encoder],
        settings: BackboneSettings,
        training: Sequences,
        model_context: ModelContext,
    ) -> None:
        self.settings, self.training, self.create_encoder = settings, training, encoder
        all_windows = cut_windows(training.users, settings.length)
        first, last = find_target_ranges(all_windows, training.basket_start)
        self.windows = all_windows.take(np.flatnonzero(first < last))
        if not len(self.windows):
            raise RecproofError(NO_SEQUENCE_ERROR)
        super().__init__(
            lambda: Backbone(settings, training.known, encoder(settings)),
            settings,
            len(self.windows),
            model_context,
        )
        self.is_known = training.popularity > 0
        if self.network.encoder.supports_layout:
            self.padded_loss = PaddedLoss(
                partial(self.collate_batch, padded=True), self.compute_loss
            )
            if self.device == "cuda":
                item_count = len(self.is_known)
                self.custom_ranker = partial(rank_on_device, self.compute_scores, item_count)

    def collate_batch(self, rows: Batch, *, padded: bool = False) -> SequenceBatch:
        rng = self.trainer.rng
        items, offsets, indices, targets = self.network.encoder.build_examples(
            self.windows.take(rows), self.training.basket_start, rng
        )
        counts = self.training.popularity[: self.training.known]
        candidate_set = CandidateSet.sample_candidates(
            targets, counts, self.settings.sampled_negatives, rng
        )
        if padded or self.device == "cpu":
            round_size = round_up_size if padded else _round_up_cpu_size
            items, indices = pad_indices(items, round_size), pad_indices(indices, round_size)
            candidate_set = candidate_set.pad(round_size)
        # Without a `Layout`, each padding item is a sequence of its own.
        padding_offsets = np.arange(offsets[-1], len(items)) + 1
        layout = pad_offsets(offsets) if padded else np.append(offsets, padding_offsets)
        return SequenceBatch(
            np.concatenate([items, candidate_set.items]), layout, indices, candidate_set
        )

    def compute_loss(self, batch: SequenceBatch) -> Tensor:
        embedded = F.embedding(
            to_device(batch.items, self.trainer.device), self.network.table, sparse=True
        )
        x, vectors = embedded.tensor_split([len(batch.items) - len(batch.candidate_set.items)])
        states = self.network.encoder(x, batch.offsets, batch.state_indices)
        return batch.candidate_set.compute_loss(states, vectors)

    def loss(self, rows: Batch) -> Tensor:
        return self.compute_loss(self.collate_batch(rows))

    def train_epoch(self) -> float:
        with use_onednn_matmul(self.trainer.device):
            return super().train_epoch()

    def get_item_vectors(self) -> Tensor:
        """A row for each item of the catalogue. Items without a training row get `UNKNOWN`'s."""
        rows = np.where(self.is_known, np.arange(len(self.is_known)), UNKNOWN)
        return select_rows(self.network.table.detach(), rows)

    def encode_histories(
        self, table: Tensor, is_input: NDArray[np.bool_], histories: Histories
    ) -> Tensor:
        """Encode `histories` with the vectors in `table`, keeping only `is_input` items."""
        left = truncate_histories(histories.filter_items(is_input), self.settings.length)
        with torch.no_grad(), use_onednn_matmul(table.device):
            return self.network.encoder.eval().encode_gap(table, left, truncate_histories(left, 0))

    def compute_scores(self, queries: Histories) -> Tensor:
        table = self.get_cached(self.get_item_vectors)
        return score_items(self.encode_histories(table, self.is_known, queries), table)

    def predict(self, queries: Histories) -> Scores:
        return self.compute_scores(queries).cpu().numpy()

    def compute_vectors(self) -> FieldVectors:
        return {"item": self.get_item_vectors().cpu().numpy() * self.is_known[:, None]}
