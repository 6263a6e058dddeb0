import torch
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.layers.fields import FieldEmbedding, sum_pairwise_products
from recproof.models.rating.field_model import FieldModel
from recproof.models.rating.nfm import Settings
from recproof.tasks.rating import Ratings


class Network(nn.Module):
    """r = w0 + Σ w_f + MLP(Σ_{f<g} e_f ⊙ e_g)"""

    def __init__(self, settings: Settings, training: Ratings) -> None:
        super().__init__()
        size = settings.size
        self.w0 = nn.Parameter(torch.tensor(training.mean))
        self.w = FieldEmbedding(training.sizes.values(), 1, scale=0)
        self.e = FieldEmbedding(training.sizes.values(), size, settings.initial_scale)
        self.mlp = nn.Sequential(
            nn.Dropout(settings.dropout),
            nn.Linear(size, size),
            nn.ReLU(),
            nn.Linear(size, 1, bias=False),
        )

    def forward(self, fields: Tensor) -> Tensor:
        deep: Tensor = self.mlp(sum_pairwise_products(self.e(fields)))
        return self.w0 + torch.sum(self.w(fields), (1, 2)) + deep.squeeze(1)


class Model(FieldModel[Network]):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        super().__init__(lambda: Network(settings, training), settings, training, model_context)
