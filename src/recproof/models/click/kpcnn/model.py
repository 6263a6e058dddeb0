from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from recproof.core.errors import RecproofError
from recproof.data.events import compute_offsets
from recproof.models.base import ModelContext
from recproof.models.click.kpcnn import Settings
from recproof.models.click.title_model import TitleModel, TitleNetwork, load_padded_vectors
from recproof.pretraining.corpus import Texts
from recproof.pretraining.linking import Links
from recproof.pretraining.titles import Titles
from recproof.tasks.click import Clicks


class Network(TitleNetwork):
    """The symbols are the words, and after them the entities."""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        titles = Titles.load(inputs["titles"])
        title_indices, symbols = (
            np.arange(len(titles)).repeat(np.diff(titles.offsets)),
            titles.tokens,
        )
        entities = torch.zeros(1, settings.word_size)
        if settings.entities:
            entity_titles, entity_ids = Links.load(inputs["links"]).get_title_entities(
                titles.offsets
            )
            title_indices = np.append(title_indices, entity_titles)
            symbols = np.append(symbols, len(titles.words) + 1 + entity_ids)
            entities = load_padded_vectors(inputs["entities"])
        if entities.shape[1] != settings.word_size:
            raise RecproofError(f"KPCNN's `word_size` must be the entities', {entities.shape[1]}")
        offsets = compute_offsets(np.bincount(title_indices, minlength=len(titles)))
        texts = Texts(symbols[np.argsort(title_indices, kind="stable")], offsets)
        super().__init__(settings, inputs, texts, settings.word_size)
        self.entities: Tensor
        self.register_buffer("entities", entities, persistent=False)

    def embed_symbols(self, symbols: Tensor) -> Tensor:
        """A word indexes the zero row of `entities`, and an entity that of `words`."""
        words = self.embed_words(symbols.clamp(max=len(self.words) - 1))
        return words + self.entities[(symbols - len(self.words)).clamp(min=-1)]


class Model(TitleModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)
