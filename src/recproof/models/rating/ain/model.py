import torch
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.layers.fields import FieldEmbedding
from recproof.models.rating.ain import Settings
from recproof.models.rating.field_model import FieldModel
from recproof.tasks.rating import Ratings


class Side(nn.Module):
    """e_j = W1 [p; k_j];  a = softmax_j ReLU(w·[p; e_j] + b);  p' = W2 [p; Σ a_j e_j]"""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.effect, self.merge = nn.Linear(2 * size, size), nn.Linear(2 * size, size)
        self.attention = nn.Linear(2 * size, 1)

    def forward(self, p: Tensor, k: Tensor) -> Tensor:
        repeated = p[:, None].expand_as(k)
        e = self.effect(torch.cat([repeated, k], 2))
        a = self.attention(torch.cat([repeated, e], 2)).relu().softmax(1)
        merged: Tensor = self.merge(torch.cat([p, (a * e).sum(1)], 1))
        return merged


class Network(nn.Module):
    """r = p'·q' + μ + b_u + b_i + Σ b_context"""

    def __init__(self, settings: Settings, training: Ratings) -> None:
        super().__init__()
        self.mean = nn.Parameter(torch.tensor(training.mean))
        self.biases = FieldEmbedding(training.sizes.values(), 1, scale=0)
        self.vectors = FieldEmbedding(
            training.sizes.values(), settings.size, settings.initial_scale
        )
        self.user_side, self.item_side = Side(settings.size), Side(settings.size)

    def forward(self, fields: Tensor) -> Tensor:
        e = self.vectors(fields)
        p, q = self.user_side(e[:, 0], e[:, 2:]), self.item_side(e[:, 1], e[:, 2:])
        return torch.sum(p * q, 1) + self.mean + torch.sum(self.biases(fields), (1, 2))


class Model(FieldModel[Network]):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        super().__init__(lambda: Network(settings, training), settings, training, model_context)
