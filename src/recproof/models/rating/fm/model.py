import torch
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.layers.fields import FieldEmbedding, sum_pairwise_products
from recproof.models.rating.field_model import FieldModel
from recproof.models.rating.fm import Settings
from recproof.tasks.rating import Ratings


class Network(nn.Module):
    """r = w0 + w_u + w_i + <v_u, v_i>"""

    def __init__(self, settings: Settings, training: Ratings) -> None:
        super().__init__()
        sizes = [training.users, training.items]
        self.w0 = nn.Parameter(torch.tensor(training.mean))
        self.w = FieldEmbedding(sizes, 1, scale=0)
        self.v = FieldEmbedding(sizes, settings.size, settings.initial_scale)

    def forward(self, fields: Tensor) -> Tensor:
        ids = fields[:, :2]
        return self.w0 + torch.sum(self.w(ids), (1, 2)) + sum_pairwise_products(self.v(ids)).sum(1)


class Model(FieldModel[Network]):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        super().__init__(lambda: Network(settings, training), settings, training, model_context)
