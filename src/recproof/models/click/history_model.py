"""The base of click models whose network reads a candidate and the events before it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from recproof.data.events import IntArray
from recproof.models.base import FieldVectors, ModelContext
from recproof.models.click_settings import HistorySettings
from recproof.models.kernels.arrays import find_unique
from recproof.models.kernels.histories import compute_level_fractions, select_histories
from recproof.models.layers.item_features import compute_item_vectors
from recproof.models.layers.ragged import get_mean_weights
from recproof.models.neural import NeuralModel, check_output_shape
from recproof.tasks.click import Clicks, Queries
from recproof.training.devices import to_device
from recproof.training.gradient import Batch

# Finer rating scales are binned into this many quantiles.
MAX_LEVELS = 20
# Attention weights are kept for this many rows of a partition.
EVIDENCE_ROWS = 100_000


def compute_rating_levels(training: Clicks) -> NDArray[np.float32]:
    """Return the rating values that each get an embedding."""
    ratings = training.queries.event_rating
    ratings = ratings[~np.isnan(ratings)]
    if len(levels := np.unique(ratings)) > MAX_LEVELS:
        return np.unique(np.quantile(ratings, np.linspace(0, 1, MAX_LEVELS)))
    return levels


@dataclass(frozen=True)
class Samples:
    """A batch of candidates with their histories.

    Attributes:
        user: Each row's user index.
        items: The batch's distinct items.
        candidate: Each row's candidate, as an index into `items`.
        history: The concatenated histories, as indices into `items`.
        offsets: Row `n` has the history `history[offsets[n]:offsets[n + 1]]`.
        events: The event index of each element of `history`.
        level: The nearest rating level of each element of `history`, or the level count if unrated.
        device: The network's device.
    """

    user: IntArray
    items: IntArray
    candidate: IntArray
    history: IntArray
    offsets: IntArray
    events: IntArray
    level: IntArray
    device: torch.device

    @cached_property
    def mean_weights(self) -> Tensor:
        """The weights of a plain mean over each history."""
        return get_mean_weights(self.offsets, self.device)

    def average_levels(self, table: Tensor) -> Tensor:
        """Average the rows of `table`, which has one per rating level, over each history."""
        fractions = compute_level_fractions(self.level, self.offsets, len(table))
        return to_device(fractions, self.device) @ table


class HistoryModel[N: nn.Module](NeuralModel[N, Queries]):
    """A click model whose network maps `Samples` to one logit per row.

    Args:
        network: Called as `network(settings, training, model_context.inputs)`.
        settings: The model's settings.
        training: The training rows.
        model_context: The context that was passed to the model.
    """

    def __init__(
        self,
        network: Callable[..., N],
        settings: HistorySettings,
        training: Clicks,
        model_context: ModelContext,
    ) -> None:
        self.settings, self.training, self.levels = (
            settings,
            training,
            compute_rating_levels(training),
        )
        self.rows = np.arange(len(training))
        super().__init__(
            lambda: network(settings, training, model_context.inputs),
            settings,
            len(training),
            model_context,
        )
        self.training_samples = self.create_sampler(training.queries)

    def create_sampler(self, queries: Queries) -> Callable[[Batch], Samples]:
        ratings, clicks_only = queries.event_rating, self.settings.clicks_only
        input_events = np.flatnonzero(queries.is_click | (not clicks_only))
        bounds = (self.levels[1:] + self.levels[:-1]) / 2
        levels = np.searchsorted(bounds, ratings[input_events])
        levels[np.isnan(ratings[input_events]) | clicks_only] = len(self.levels)
        input_items = queries.event_item[input_events]
        start, end = np.searchsorted(input_events, [queries.start, queries.end])
        start = np.maximum(start, end - self.settings.history)

        def build_samples(rows: Batch) -> Samples:
            candidates = queries.item[rows]
            indices, offsets = select_histories(start[rows], end[rows], candidates, input_items)
            items, item_indices = find_unique(
                np.append(candidates, input_items.take(indices)), len(self.training.catalogue)
            )
            lists = (
                item_indices[: len(rows)],
                item_indices[len(rows) :],
                offsets,
                input_events.take(indices),
                levels.take(indices),
            )
            return Samples(queries.user[rows], items, *lists, self.trainer.device)

        return build_samples

    def train_epoch(self) -> float:
        if self.settings.balance:
            minority, majority = sorted(
                (np.flatnonzero(self.training.label == y) for y in (0, 1)), key=len
            )
            self.rows = np.append(
                minority, self.trainer.rng.choice(majority, len(minority), replace=False)
            )
            self.example_count = len(self.rows)
        return super().train_epoch()

    def loss(self, rows: Batch) -> Tensor:
        rows = self.rows[rows]
        labels = self.trainer.to_tensor(self.training.label[rows])
        logits = check_output_shape(self.network(self.training_samples(rows)), labels)
        return F.binary_cross_entropy_with_logits(logits, labels)

    def collect_attention(
        self, compute_weights: Callable[[Samples], Tensor], queries: Queries
    ) -> dict[str, Any]:
        """For each row, the events that it attended to, and their weights."""
        first_queries = queries.take(slice(EVIDENCE_ROWS))
        samples = self.create_sampler(first_queries)(np.arange(len(first_queries)))
        offsets = np.pad(samples.offsets, (0, len(queries) - len(first_queries)), "edge")
        lists = {
            "attended": samples.events,
            "attention": self.apply_to_queries(compute_weights, first_queries).half().numpy(),
        }
        return {
            name: pa.LargeListArray.from_arrays(offsets, values) for name, values in lists.items()
        }

    def apply_to_queries(self, function: Callable[[Samples], Tensor], queries: Queries) -> Tensor:
        build_samples = self.create_sampler(queries)
        return self.trainer.run_inference(
            len(queries), lambda rows: function(build_samples(rows))
        ).cpu()

    def predict(self, queries: Queries) -> NDArray[np.floating]:
        return self.apply_to_queries(self.network, queries).double().sigmoid().numpy()

    def compute_vectors(self) -> FieldVectors:
        return compute_item_vectors(self.network)
