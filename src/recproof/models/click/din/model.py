from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.click.din import Settings
from recproof.models.click.history_model import HistoryModel, Samples, compute_rating_levels
from recproof.models.click.title_features import build_features
from recproof.models.layers.history_attention import HistoryAttention
from recproof.models.layers.item_features import ItemEmbedding
from recproof.models.layers.mlp import MLP
from recproof.models.layers.ragged import select_rows, sum_weighted_rows
from recproof.tasks.click import Clicks


class Network(nn.Module):
    """ŷ = σ(MLP([Et; Σ a_k e_k]))"""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        super().__init__()
        features = build_features(settings, training, inputs)
        width, self.reads_mean = settings.size * features.fields, settings.mean_rating
        self.e = ItemEmbedding(features, settings.size, settings.initial_scale)
        self.attention = HistoryAttention(width, settings.attention_size)
        self.mlp = MLP(2 * width + settings.mean_rating, settings.hidden, settings.dropout)
        ratings = training.queries.event_rating
        z_scores = (compute_rating_levels(training) - np.nanmean(ratings)) / np.nanstd(ratings)
        # For each level, its standardised rating and whether it is a rating at all.
        self.levels: Tensor
        self.register_buffer(
            "levels", torch.tensor([*([z, 1] for z in z_scores), [0, 0]]).float(), persistent=False
        )

    def forward(self, samples: Samples) -> Tensor:
        e = self.e(samples.items)
        Et = select_rows(e, samples.candidate)
        a = self.attention(Et, e, samples.history, samples.offsets)
        mlp_inputs = [Et, sum_weighted_rows(e, samples.history, a, samples.offsets)]
        if self.reads_mean:
            total, rated_fraction = samples.average_levels(self.levels).T
            mlp_inputs.append((total / rated_fraction.clamp(min=1e-9))[:, None])
        logits: Tensor = self.mlp(torch.cat(mlp_inputs, 1))
        return logits


class Model(HistoryModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)
