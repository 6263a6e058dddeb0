from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.click.history_model import HistoryModel, Samples, compute_rating_levels
from recproof.models.click.pmn import Settings
from recproof.models.click.title_features import build_features
from recproof.models.layers.history_attention import HistoryAttention
from recproof.models.layers.item_features import ItemEmbedding
from recproof.models.layers.mlp import MLP
from recproof.models.layers.ragged import select_rows, sum_weighted_rows
from recproof.tasks.click import Clicks, Queries


class Network(nn.Module):
    """ŷ = σ(MLP([Et; Eh; Ef; Eaf; Ef − Eaf])), with Eh = Σ a_k e_k and Ef = Σ a_k f_k"""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        super().__init__()
        features = build_features(settings, training, inputs)
        size, width = settings.size, settings.size * features.fields
        self.settings = settings
        self.e = ItemEmbedding(features, size, settings.initial_scale)
        self.attention = HistoryAttention(width, settings.attention_size)
        self.f = nn.Parameter(
            settings.initial_scale * torch.randn(len(compute_rating_levels(training)) + 1, size)
        )
        input_size = width * (1 + settings.behaviour)
        input_size += size * (settings.preference + 2 * settings.usual_level)
        self.mlp = MLP(input_size, settings.hidden, settings.dropout)

    def compute_attention(self, samples: Samples) -> tuple[Tensor, Tensor, Tensor]:
        e = self.e(samples.items)
        Et = select_rows(e, samples.candidate)
        return e, Et, self.attention(Et, e, samples.history, samples.offsets)

    def forward(self, samples: Samples) -> Tensor:
        e, Et, a = self.compute_attention(samples)
        mlp_inputs = [Et]
        if self.settings.behaviour:
            mlp_inputs.append(sum_weighted_rows(e, samples.history, a, samples.offsets))
        Ef = sum_weighted_rows(self.f, samples.level, a, samples.offsets)
        if self.settings.preference:
            mlp_inputs.append(Ef)
        if self.settings.usual_level:
            Eaf = samples.average_levels(self.f)
            mlp_inputs += [Eaf, Ef - Eaf]
        logits: Tensor = self.mlp(torch.cat(mlp_inputs, 1))
        return logits


class Model(HistoryModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)

    def compute_evidence(self, queries: Queries) -> dict[str, Any]:
        return self.collect_attention(
            lambda samples: self.network.compute_attention(samples)[2], queries
        )
