from pathlib import Path

import torch
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.click.history_model import HistoryModel, Samples
from recproof.models.click.pnn import Settings
from recproof.models.click.pooled_fields import PooledFields
from recproof.models.layers.mlp import MLP
from recproof.tasks.click import Clicks


class Network(nn.Module):
    """logit = MLP([e_f; ⟨e_f, e_g⟩ for f < g])"""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        super().__init__()
        self.fields = PooledFields(settings, training, inputs)
        count = self.fields.field_count
        f, g = torch.triu_indices(count, count, 1)
        self.pairs: Tensor
        self.register_buffer("pairs", f * count + g, persistent=False)
        self.mlp = MLP(count * settings.size + len(f), settings.hidden, settings.dropout)

    def forward(self, samples: Samples) -> Tensor:
        e, _ = self.fields(samples)
        products = (e @ e.mT).flatten(1).index_select(1, self.pairs)
        logits: Tensor = self.mlp(torch.cat([e.flatten(1), products], 1))
        return logits


class Model(HistoryModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)
