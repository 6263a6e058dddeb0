from pathlib import Path

from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.click.deepfm import Settings
from recproof.models.click.history_model import HistoryModel, Samples
from recproof.models.click.pooled_fields import PooledFields
from recproof.models.layers.fields import sum_pairwise_products
from recproof.models.layers.mlp import MLP
from recproof.tasks.click import Clicks


class Network(nn.Module):
    """logit = Σ w_f + Σ_{f<g} ⟨e_f, e_g⟩ + MLP([e_f])"""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        super().__init__()
        self.fields = PooledFields(settings, training, inputs)
        self.mlp = MLP(self.fields.field_count * settings.size, settings.hidden, settings.dropout)

    def forward(self, samples: Samples) -> Tensor:
        e, linear = self.fields(samples)
        logits: Tensor = linear + sum_pairwise_products(e).sum(1) + self.mlp(e.flatten(1))
        return logits


class Model(HistoryModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)
