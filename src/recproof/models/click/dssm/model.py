from pathlib import Path

from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.click.dssm import Settings
from recproof.models.click.history_model import HistoryModel, Samples
from recproof.models.click.title_features import build_features
from recproof.models.click.towers import Towers
from recproof.models.layers.item_features import ItemEmbedding
from recproof.models.layers.ragged import select_rows, sum_weighted_rows
from recproof.tasks.click import Clicks


class Network(nn.Module):
    """The query is the mean of the history's inputs, and the document is the candidate's."""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        super().__init__()
        features = build_features(settings, training, inputs)
        self.first = ItemEmbedding(features, settings.size, settings.initial_scale)
        self.towers = Towers(settings.size, settings.hidden, settings.dropout)

    def forward(self, samples: Samples) -> Tensor:
        items = self.first(samples.items).unflatten(1, (self.first.features.fields, -1)).sum(1)
        query = sum_weighted_rows(items, samples.history, samples.mean_weights, samples.offsets)
        logits: Tensor = self.towers(query, select_rows(items, samples.candidate))
        return logits


class Model(HistoryModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)
