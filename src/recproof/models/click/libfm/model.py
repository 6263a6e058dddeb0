from pathlib import Path

import torch
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.click.history_model import HistoryModel, Samples
from recproof.models.click.libfm import Settings
from recproof.models.click.pooled_fields import PooledFields
from recproof.models.layers.fields import sum_pairwise_products
from recproof.tasks.click import Clicks


class Network(nn.Module):
    """logit = w0 + Σ w_f + Σ_{f<g} ⟨e_f, e_g⟩"""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        super().__init__()
        self.fields = PooledFields(settings, training, inputs)
        self.w0 = nn.Parameter(torch.zeros(()))

    def forward(self, samples: Samples) -> Tensor:
        e, linear = self.fields(samples)
        logits: Tensor = self.w0 + linear + sum_pairwise_products(e).sum(1)
        return logits


class Model(HistoryModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)
