from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor, nn

from recproof.core.errors import RecproofError
from recproof.data.events import IntArray
from recproof.data.splitting.popularity import is_tail
from recproof.evaluation.ranks import Scores
from recproof.models.backbones import MIN_EXAMPLES, BackboneModel, Encoder, score_items
from recproof.models.base import FieldVectors, ModelContext
from recproof.models.device_ranking import rank_on_device
from recproof.models.layers.ragged import average_rows, select_rows
from recproof.models.layers.transformer import Transformer
from recproof.models.neural import NeuralModel
from recproof.models.next_item.cities import Settings
from recproof.models.next_item.cities.contexts import Contexts
from recproof.tasks.next_item import Histories, Sequences
from recproof.tasks.next_item.runtime import compute_ndcg_loss
from recproof.training.gradient import Batch

# One head item in this many is held out, and training stops on their error.
VALIDATION_INTERVAL = 20
CHUNK_SIZE = 256


class Network(nn.Module):
    """F(C) = Linear(mean of self-attention([h_1; …; h_K]))"""

    def __init__(self, settings: Settings, backbone: BackboneModel) -> None:
        super().__init__()
        size = backbone.settings.size
        self.aggregator = Transformer(
            size, settings.layers, settings.heads, 2 * size, settings.dropout
        )
        # `out` and `fresh` are weight names in saved models.
        self.out = nn.Linear(size, size)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)
        trains_encoder = settings.interpreter == "fresh"
        self.fresh: Encoder | None = (
            backbone.create_encoder(backbone.settings) if trains_encoder else None
        )

    def forward(self, h: Tensor, offsets: IntArray) -> Tensor:
        rows = np.arange(len(h))
        vectors: Tensor = self.out(average_rows(self.aggregator(h, offsets, None), rows, offsets))
        return vectors


class Model(NeuralModel[Network, Histories]):
    min_examples = MIN_EXAMPLES

    def __init__(
        self, settings: Settings, training: Sequences, model_context: ModelContext
    ) -> None:
        self.settings, self.training = settings, training
        self.backbone: BackboneModel = model_context.bases["backbone"]
        self.pretrained = self.backbone.network.encoder.eval().requires_grad_(False)
        sides = 1 + self.pretrained.is_bidirectional
        context_length = min(settings.window, self.backbone.settings.length // sides)
        self.contexts = Contexts.from_sequences(
            training,
            context_length,
            context_length * self.pretrained.is_bidirectional,
            settings.context_limit,
        )
        has_context = self.contexts.counts > 0
        in_tail = is_tail(training.popularity, settings.tail)
        self.inferred = np.flatnonzero(in_tail & has_context)
        is_target = has_context & (
            self.backbone.is_known if settings.targets == "all" else ~in_tail
        )
        targets = model_context.random.permutation(np.flatnonzero(is_target))
        if len(targets) < 2:
            raise RecproofError("CITIES needs two head items that have a context. Lower `tail`.")
        self.validation_items, self.targets = np.split(
            targets, [-(-len(targets) // VALIDATION_INTERVAL)]
        )
        self.validation_items = np.tile(
            self.validation_items, -(-CHUNK_SIZE // len(self.validation_items))
        )
        super().__init__(
            lambda: Network(settings, self.backbone), settings, len(self.targets), model_context
        )
        # A new item has a zero vector in another item's context.
        is_known = self.trainer.to_tensor(self.backbone.is_known)
        self.E = self.backbone.get_item_vectors() * is_known[:, None]
        self.custom_validation_loss = self.compute_validation_error
        self.prediction_loss = partial(compute_ndcg_loss, protocol=settings.tuned_for)
        if self.device == "cuda":
            item_count = len(training.popularity)
            self.custom_ranker = partial(rank_on_device, self.compute_scores, item_count)
        self.stopping_seed = int(model_context.random.integers(2**63))

    def interpret_contexts(self, encoder: Encoder, contexts: IntArray) -> Tensor:
        return encoder.encode_gap(self.E, *self.contexts.get_sides(contexts))

    @cached_property
    def interpreted(self) -> Tensor:
        """The pretrained encoder is frozen, so it reads each context once."""
        count = len(self.contexts.left)
        return self.trainer.run_inference(
            count, lambda rows: self.interpret_contexts(self.pretrained, rows), CHUNK_SIZE
        )

    def infer_vectors(self, contexts: IntArray, offsets: IntArray) -> Tensor:
        encoder = self.network.fresh
        h = (
            self.interpret_contexts(encoder, contexts)
            if encoder
            else select_rows(self.interpreted, contexts)
        )
        vectors: Tensor = self.network(h, offsets)
        return vectors

    def compute_error(self, items: IntArray, rng: np.random.Generator) -> Tensor:
        """The mean of ‖F(C) − E_i‖²."""
        if self.settings.few_shot:
            contexts = self.contexts.sample_few(items, self.settings.contexts, rng)
        else:
            contexts = self.contexts.select_all(items)
        return (self.infer_vectors(*contexts) - select_rows(self.E, items)).square().sum(1).mean()

    def train_epoch(self) -> float:
        if not self.network.fresh:
            # Fill the cache now: `run_inference` would set eval mode in mid-epoch.
            _ = self.interpreted
        return super().train_epoch()

    def loss(self, rows: Batch) -> Tensor:
        return self.compute_error(self.targets[rows], self.trainer.rng)

    def compute_validation_error(self) -> float:
        self.network.eval()
        with torch.no_grad():
            return self.compute_error(
                self.validation_items, np.random.default_rng(self.stopping_seed)
            ).item()

    def build_item_table(self) -> Tensor:
        """The backbone's vectors, with each tail or new item that has a context inferred anew."""
        table, items = self.backbone.get_item_vectors(), self.inferred
        if len(items):
            table[items] = self.trainer.run_inference(
                len(items),
                lambda rows: self.infer_vectors(*self.contexts.select_all(items[rows])),
                CHUNK_SIZE,
            )
        new = items[items >= self.training.known]
        if self.settings.new_vectors == "neighbours":
            contexts, offsets = self.contexts.select_all(new)
            windows = self.contexts.join_sides(contexts)
            neighbours, bounds = windows.filter_items(self.backbone.is_known).joined()
            table[new] = average_rows(self.E, neighbours, bounds[offsets])
        elif self.settings.new_vectors == "random":
            known = self.E[1 : self.training.known]
            noise = np.random.default_rng(0).normal(size=(len(new), known.shape[1]))
            table[new] = known.mean(0) + known.std(0) * self.trainer.to_tensor(noise)
        return table

    def compute_states(self, queries: Histories) -> Tensor:
        is_input = self.backbone.is_known | (self.contexts.counts > 0)
        return self.backbone.encode_histories(
            self.get_cached(self.build_item_table), is_input, queries
        )

    def compute_scores(self, queries: Histories) -> Tensor:
        return score_items(self.compute_states(queries), self.get_cached(self.build_item_table))

    def predict(self, queries: Histories) -> Scores:
        return self.compute_scores(queries).cpu().numpy()

    def compute_vectors(self) -> FieldVectors:
        has_vector = self.backbone.is_known.copy()
        has_vector[self.inferred] = True
        return {"item": self.build_item_table().cpu().numpy() * has_vector[:, None]}
