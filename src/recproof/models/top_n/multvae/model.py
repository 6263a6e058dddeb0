from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse import csr_array
from torch import Tensor, nn

from recproof.data.events import IntArray
from recproof.models.base import ModelContext
from recproof.models.kernels.arrays import FloatArray
from recproof.models.layers.layout import Offsets, pad_offsets
from recproof.models.layers.ragged import select_rows, sum_weighted_rows
from recproof.models.neural import PaddedLoss
from recproof.models.top_n.multvae import Settings
from recproof.models.top_n.neural_list_model import NeuralListModel
from recproof.tasks.user_items import Interactions, UserItems
from recproof.training.cuda_graphs import pad_array, pad_indices
from recproof.training.devices import to_device
from recproof.training.gradient import Batch


@dataclass(frozen=True)
class ItemSets:
    """The non-zero cells of users' binary rows. `x` holds the rows' values at unit L2 norm."""

    rows: IntArray
    items: IntArray
    x: FloatArray
    offsets: Offsets

    @classmethod
    def from_matrix(cls, matrix: csr_array) -> "ItemSets":
        lengths = np.diff(matrix.indptr)
        rows = np.arange(len(lengths)).repeat(lengths)
        x = (lengths[rows] ** -0.5).astype(np.float32)
        return cls(rows, matrix.indices.astype(np.int64), x, matrix.indptr.astype(np.int64))

    def pad(self) -> "ItemSets":
        assert isinstance(self.offsets, np.ndarray)
        indices = {"rows": pad_indices(self.rows), "items": pad_indices(self.items)}
        return replace(self, **indices, x=pad_array(self.x), offsets=pad_offsets(self.offsets))


class Network(nn.Module):
    """[μ, log σ²] = g(x), z ~ N(μ, σ²) and π = softmax(f(z)), with one tanh layer in g and f."""

    def __init__(self, settings: Settings, item_count: int) -> None:
        super().__init__()
        self.settings, hidden, size = settings, settings.hidden, settings.size
        # g's first layer, as a table, since x is sparse.
        self.W = nn.Parameter(nn.init.xavier_uniform_(torch.empty(item_count, hidden)))
        self.b = nn.Parameter(torch.zeros(hidden))
        self.g = nn.Sequential(nn.Tanh(), nn.Linear(hidden, 2 * size))
        self.f = nn.Sequential(nn.Linear(size, hidden), nn.Tanh(), nn.Linear(hidden, item_count))
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)
        # A tensor, so that checkpoints hold it and a CUDA graph's replay advances it.
        self.steps = nn.Buffer(torch.zeros(()))

    def encode(self, sets: ItemSets) -> tuple[Tensor, Tensor]:
        x = F.dropout(to_device(sets.x, self.W.device), self.settings.dropout, self.training)
        hidden = sum_weighted_rows(self.W, sets.items, x, sets.offsets) + self.b
        mu, log_variance = self.g(hidden).chunk(2, 1)
        return mu, log_variance

    def forward(self, sets: ItemSets) -> Tensor:
        """Return the mean over users of −Σ_i log π_i + β · KL(q(z | x) ‖ N(0, I))."""
        mu, log_variance = self.encode(sets)
        log_pi = self.f(mu + torch.randn_like(mu) * (log_variance / 2).exp()).log_softmax(1)
        cells = sets.rows * log_pi.shape[1] + sets.items
        likelihood = select_rows(log_pi.flatten(), cells) * to_device(sets.x > 0, mu.device)
        kl = (mu.square() + log_variance.exp() - log_variance - 1).sum() / 2
        beta = self.settings.beta * (self.steps / self.settings.annealing_steps).clamp(max=1)
        self.steps.add_(1)
        loss: Tensor = (beta * kl - likelihood.sum()) / len(mu)
        return loss


class Model(NeuralListModel[Network]):
    def __init__(
        self, settings: Settings, training: Interactions, model_context: ModelContext
    ) -> None:
        matrix = training.users.to_matrix(training.known)
        self.matrix = matrix[np.flatnonzero(np.diff(matrix.indptr))]
        user_count, item_count = self.matrix.shape
        super().__init__(
            lambda: Network(settings, item_count), settings, user_count, training, model_context
        )
        # With a few hundred users, an epoch would be one step.
        self.min_examples = 5 * min(settings.batch_size, user_count)
        self.padded_loss = PaddedLoss(
            lambda rows: ItemSets.from_matrix(self.matrix[rows]).pad(), self.network
        )

    def loss(self, rows: Batch) -> Tensor:
        loss: Tensor = self.network(ItemSets.from_matrix(self.matrix[rows]))
        return loss

    def score_known_items(self, users: UserItems, matrix: csr_array) -> Tensor:
        scores: Tensor = self.network.f(self.network.encode(ItemSets.from_matrix(matrix))[0])
        return scores
