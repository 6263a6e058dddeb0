from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from recproof.core.errors import RecproofError
from recproof.models.base import ModelContext
from recproof.models.click.dkn import Settings
from recproof.models.click.history_model import Samples
from recproof.models.click.title_model import (
    PaddedSamples,
    TitleModel,
    TitleNetwork,
    load_padded_vectors,
)
from recproof.models.layers.history_attention import HistoryAttention
from recproof.models.layers.ragged import select_rows
from recproof.pretraining.corpus import Texts
from recproof.pretraining.linking import NO_ENTITY, Links
from recproof.pretraining.titles import Titles
from recproof.tasks.click import Clicks, Queries


class Network(TitleNetwork):
    """Position i of a title holds [w_i, g(e_i), g(ē_i)]. A symbol is a word with its entity."""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        titles, size = Titles.load(inputs["titles"]), settings.word_size
        channels = [name for name in ("entities", "context") if name in inputs]
        entities = np.full(len(titles.tokens), NO_ENTITY)
        if channels:
            entities = Links.load(inputs["links"]).entity_indices
        pairs, symbols = np.unique([titles.tokens, entities], axis=1, return_inverse=True)
        texts = Texts(symbols.ravel(), titles.offsets)
        super().__init__(settings, inputs, texts, size * (1 + len(channels)))
        self.symbol_words: Tensor
        symbol_words, symbol_entities = pairs
        self.register_buffer("symbol_words", torch.tensor(symbol_words), persistent=False)
        # Shaped (symbols, channels, entity size).
        self.knowledge: Tensor | None
        tables = [load_padded_vectors(inputs[name])[symbol_entities] for name in channels]
        if len(sizes := {table.shape[1] for table in tables} | {settings.entity_size}) > 1:
            raise RecproofError(
                f"`entity_size` must equal the size of the entity vectors, got {sizes}"
            )
        self.register_buffer("knowledge", torch.stack(tables, 1) if tables else None, False)
        self.g = nn.Sequential()
        if channels and settings.mapping == "tanh":
            self.g.extend([nn.Linear(settings.entity_size, size), nn.Tanh()])
        elif channels and settings.mapping == "linear":
            self.g.append(nn.Linear(settings.entity_size, size, bias=False))
        self.H = None
        if settings.attention:
            self.H = HistoryAttention(self.size, settings.attention_size, interacts=False)

    def embed_symbols(self, symbols: Tensor) -> Tensor:
        words = self.embed_words(self.symbol_words[symbols])
        if self.knowledge is None:
            return words
        mapped = self.g(select_rows(self.knowledge, symbols).flatten(0, 1))
        return torch.cat(
            [words, mapped.view(len(words), self.knowledge.shape[1] * words.shape[1])], 1
        )

    def compute_history_weights(self, e: Tensor, samples: Samples | PaddedSamples) -> Tensor:
        if self.H is None:
            return super().compute_history_weights(e, samples)
        weights: Tensor = self.H(
            select_rows(e, samples.candidate), e, samples.history, samples.offsets
        )
        return weights


class Model(TitleModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)

    def compute_evidence(self, queries: Queries) -> dict[str, Any]:
        network = self.network
        return self.collect_attention(
            lambda rows: network.compute_history_weights(network.encode_items(rows.items), rows),
            queries,
        )
