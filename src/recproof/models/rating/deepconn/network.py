import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from recproof.data.splitting.storage import UNKNOWN
from recproof.models.layers.factorization_machine import FactorizationMachine
from recproof.models.layers.text_cnn import TextBatch, WordCNN
from recproof.models.rating.deepconn import Settings
from recproof.pretraining.corpus import Texts

# The dot head's first output above its intercept. A product of ReLUs cannot fall below 0.
INITIAL_PRODUCT = 2.0


class TextTower(nn.Module):
    """x = ReLU(W max_t ReLU(V * K + b) + g)"""

    def __init__(
        self, settings: Settings, vectors: NDArray[np.float32], initial_output: float
    ) -> None:
        super().__init__()
        self.read = WordCNN(vectors, settings.train_words, settings.kernels, [settings.window])
        self.dense = nn.Linear(settings.kernels, settings.factors)
        self.dense.bias.data += initial_output

    def forward(self, documents: Texts | TextBatch) -> Tensor:
        return torch.relu(self.dense(self.read(documents)))


class Network(nn.Module):
    def __init__(
        self,
        settings: Settings,
        vectors: NDArray[np.float32],
        user_count: int,
        item_count: int,
        mean: float,
    ) -> None:
        super().__init__()
        # Either head starts at the mean rating: the FM by its bias, the product by its inputs.
        has_intercept = settings.head == "dot" and settings.standardize
        product = INITIAL_PRODUCT if has_intercept else abs(mean)
        initial_output = (product / settings.factors) ** 0.5 if settings.head == "dot" else 0.0
        self.intercept = nn.Parameter(torch.tensor(mean - product)) if has_intercept else 0.0

        def build_tower(input_type: str, id_count: int) -> nn.Module:
            if input_type == "text":
                return TextTower(settings, vectors, initial_output)
            table = nn.Embedding(id_count, settings.factors, padding_idx=UNKNOWN)
            table.weight.data.mul_(0.01).add_(initial_output)
            return table

        self.towers = nn.ModuleList(
            [
                build_tower(settings.user_tower, user_count),
                build_tower(settings.item_tower, item_count),
            ]
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.fm = (
            FactorizationMachine(2 * settings.factors, settings.fm_rank, mean)
            if settings.head == "fm"
            else None
        )

    def forward(self, x_u: Tensor, y_i: Tensor) -> Tensor:
        x_u, y_i = self.dropout(x_u), self.dropout(y_i)
        rating: Tensor = (
            self.fm(torch.cat([x_u, y_i], dim=1))
            if self.fm
            else self.intercept + (x_u * y_i).sum(1)
        )
        return rating
