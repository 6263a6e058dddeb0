from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse import hstack
from torch import Tensor, nn

from recproof.core.errors import RecproofError
from recproof.data.events import IntArray, expand_ranges
from recproof.data.splitting.popularity import is_tail
from recproof.evaluation.ranks import Scores
from recproof.models.backbones import MIN_EXAMPLES, cut_windows, truncate_histories
from recproof.models.base import FieldVectors, ModelContext
from recproof.models.layers.dropout import Dropout
from recproof.models.layers.gru import GRU
from recproof.models.layers.item_features import (
    Features,
    ItemEmbedding,
    build_attribute_blocks,
    compute_item_vectors,
)
from recproof.models.layers.item_softmax import CandidateSet
from recproof.models.layers.ragged import select_rows
from recproof.models.neural import NeuralModel
from recproof.models.next_item.sdiv import Settings
from recproof.models.next_item.sdiv.classes import Labels, cluster_items
from recproof.tasks.next_item import Histories, Sequences
from recproof.training.gradient import Batch


class Network(nn.Module):
    """One GRU reads ids and one reads attributes. Their joined states score the classes."""

    def __init__(self, settings: Settings, training: Sequences, classes: int) -> None:
        super().__init__()
        size, features = settings.size, Features.from_catalogue(training.catalogue, training.known)
        self.widths = [size, (features.fields - 1) * size]
        self.items = ItemEmbedding(features, size, settings.initial_scale)
        self.norms = nn.ModuleList(map(nn.LayerNorm, self.widths))
        self.grus = nn.ModuleList(GRU(width, size) for width in self.widths)
        self.dropout = Dropout(settings.dropout)
        self.join = nn.Sequential(self.dropout, nn.Linear(2 * size, size), nn.LayerNorm(size))
        self.classes = nn.Parameter(settings.initial_scale * torch.randn(classes, size))

    def forward(self, items: IntArray, offsets: IntArray, output_indices: IntArray) -> Tensor:
        branches = zip(self.items(items).split(self.widths, 1), self.norms, self.grus, strict=True)
        states = [gru(self.dropout(norm(x)), offsets) for x, norm, gru in branches]
        joined: Tensor = self.join(select_rows(torch.cat(states, 1), output_indices))
        return joined


class Model(NeuralModel[Network, Histories]):
    min_examples = MIN_EXAMPLES

    def __init__(
        self, settings: Settings, training: Sequences, model_context: ModelContext
    ) -> None:
        self.settings, self.is_head = settings, ~is_tail(training.popularity, settings.tail)
        content = hstack(build_attribute_blocks(training.catalogue, training.known), "csr")
        if not content.nnz:
            raise RecproofError("S-Div clusters items by their attributes, and no item has any")
        # The clusters are among the model's inputs, not its weights, so the seed is fixed.
        classes, self.class_items = cluster_items(
            content, self.is_head, training.popularity, seed=0
        )
        scores_all = settings.cluster_items == "all"
        self.scored_items = np.flatnonzero(training.popularity) if scores_all else self.class_items
        self.scored_classes = classes[self.scored_items]
        self.labels = Labels.from_histories(
            training.users, training.basket_start, self.is_head, classes
        )
        heads = self.labels.heads
        # A last head event can have a label too, so each user gets one more position.
        windows = cut_windows(replace(heads, end=heads.end + 1), settings.length)
        self.windows = replace(windows, end=windows.end - 1)
        super().__init__(
            lambda: Network(settings, training, len(self.class_items)),
            settings,
            len(windows),
            model_context,
        )

    @cached_property
    def counts(self) -> IntArray:
        lists = self.labels.lists
        return np.bincount(lists[lists >= 0], minlength=len(self.class_items))

    def loss(self, rows: Batch) -> Tensor:
        """−Σ_a log [exp s_{π_a} / Σ_{b ∉ π_{<a}} exp s_b], as a mean over the a."""
        events, offsets = expand_ranges(self.windows.start[rows], self.windows.end[rows])
        lists = self.labels.lists[events]
        positions, steps = np.nonzero(lists >= 0)
        negatives, rng = self.settings.sampled_negatives, self.trainer.rng
        candidate_set = CandidateSet.sample_candidates(
            lists[positions, steps], self.counts, negatives, rng
        )
        lists[positions, steps] = candidate_set.targets
        excluded = np.where(np.arange(lists.shape[1]) < steps[:, None], lists[positions], -1)
        vectors = F.embedding(
            self.trainer.to_tensor(candidate_set.items), self.network.classes, sparse=True
        )
        states = self.network(self.windows.items[events], offsets, positions)
        return replace(candidate_set, excluded=excluded).compute_loss(states, vectors)

    def predict(self, queries: Histories) -> Scores:
        items, offsets = truncate_histories(
            queries.filter_items(self.is_head), self.settings.length
        ).joined()
        rows, class_scores = (
            np.flatnonzero(np.diff(offsets)),
            np.zeros((len(queries), len(self.class_items)), np.float32),
        )
        if len(rows):
            with torch.no_grad():
                states = self.network.eval()(items, np.unique(offsets), offsets[rows + 1] - 1)
            class_scores[rows] = (states @ self.network.classes.detach().T).cpu().numpy()
        scores = np.repeat(class_scores.min(1, keepdims=True) - 1, len(self.is_head), axis=1)
        scores[:, self.scored_items] = class_scores[:, self.scored_classes]
        return scores

    def compute_vectors(self) -> FieldVectors:
        return compute_item_vectors(self.network)
