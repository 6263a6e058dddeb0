from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse import block_array, csr_array
from torch import Tensor, nn

from recproof.models.base import FieldVectors, ModelContext
from recproof.models.layers.ragged import select_rows, sum_weighted_rows
from recproof.models.neural import PaddedLoss
from recproof.models.top_n.lightgcn import Settings
from recproof.models.top_n.neural_list_model import NeuralListModel
from recproof.tasks.user_items import Interactions, UserItems
from recproof.training.devices import to_device
from recproof.training.gradient import Batch


def normalize_edges(matrix: csr_array, item_degrees: np.ndarray) -> csr_array:
    """Return 1 / sqrt(|N_u| · |N_i|) for each non-zero cell of a user-item matrix."""
    user_degrees = np.diff(matrix.indptr)
    products = user_degrees.repeat(user_degrees) * item_degrees[matrix.indices].clip(min=1)
    values = (products**-0.5).astype(np.float32)
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


class Network(nn.Module):
    """E = (E₀ + Ã E₀ + … + Ã^K E₀) / (K + 1). The rows are the users, and then the items."""

    def __init__(self, settings: Settings, edges: csr_array) -> None:
        super().__init__()
        self.layers = settings.layers
        A = block_array([[None, edges], [edges.T, None]], format="csr")
        self.offsets, self.neighbors = (
            nn.Buffer(torch.tensor(indices).long(), persistent=False)
            for indices in (A.indptr[:-1], A.indices)
        )
        self.edge_weights = nn.Buffer(torch.tensor(A.data), persistent=False)
        self.E0 = nn.Parameter(0.1 * torch.randn(A.shape[0], settings.size))

    def propagate(self, E0: Tensor, layers: int) -> Tensor:
        """Return (E₀ + Ã E₀ + … + Ã^layers E₀) / (K + 1), by Horner's rule."""
        E = E0 = E0.detach() / (self.layers + 1)
        for _ in range(layers):
            E = F.embedding_bag(
                self.neighbors, E, self.offsets, mode="sum", per_sample_weights=self.edge_weights
            ).add_(E0)
        return E

    def forward(self) -> Tensor:
        E: Tensor = _Propagation.apply(self.E0, self)
        return E


class _Propagation(torch.autograd.Function):
    """Ã is symmetric, so the gradient is the same propagation, with no scatter."""

    @staticmethod
    def forward(ctx: Any, E0: Tensor, network: Network) -> Tensor:
        ctx.network = network
        return network.propagate(E0, network.layers)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.network.propagate(gradients[0], ctx.network.layers), None


class Model(NeuralListModel[Network]):
    def __init__(
        self, settings: Settings, training: Interactions, model_context: ModelContext
    ) -> None:
        matrix = training.users.to_matrix(training.known)
        self.settings, (self.user_count, self.item_count) = settings, matrix.shape
        self.item_degrees = np.bincount(matrix.indices, minlength=self.item_count)
        edges = normalize_edges(matrix, self.item_degrees)
        super().__init__(
            lambda: Network(settings, edges), settings, edges.nnz, training, model_context
        )
        # The sorted values of user * item_count + item.
        self.pairs = self.trainer.to_tensor(np.ravel_multi_index(edges.nonzero(), edges.shape))
        self.padded_loss = PaddedLoss(lambda rows: rows, self.loss)

    def loss(self, rows: Batch) -> Tensor:
        """A sampled item that the user has is no negative, so its triple is masked."""
        pairs = select_rows(self.pairs, rows)
        users, items = pairs // self.item_count, pairs % self.item_count
        negatives = torch.randint_like(items, 1, self.item_count)
        sampled_pairs = pairs - items + negatives
        indices = torch.searchsorted(self.pairs[:-1], sampled_pairs)
        is_negative = self.pairs[indices] != sampled_pairs
        nodes = torch.stack([users, items + self.user_count, negatives + self.user_count])
        e_u, e_i, e_j = F.embedding(nodes, self.network())
        bpr = F.softplus((e_u * (e_j - e_i)).sum(1)) * is_negative
        penalty = F.embedding(nodes, self.network.E0).square().sum() / 2
        loss: Tensor = (bpr.sum() + self.settings.penalty * penalty) / len(pairs)
        return loss

    def compute_item_vectors(self) -> Tensor:
        return self.network.propagate(self.network.E0, self.settings.layers)[self.user_count :]

    def compute_item_messages(self) -> Tensor:
        """Return what an item adds to its users' final vectors, before the edge's weight."""
        return self.network.propagate(self.network.E0, self.settings.layers - 1)[self.user_count :]

    def score_known_items(self, users: UserItems, matrix: csr_array) -> Tensor:
        """The last hop reads the row's own items, so a new user or session has a vector too."""
        edges, E0 = normalize_edges(matrix, self.item_degrees), self.network.E0
        e_u = sum_weighted_rows(
            self.get_cached(self.compute_item_messages),
            edges.indices.astype(np.int64),
            to_device(edges.data, E0.device),
            edges.indptr.astype(np.int64),
        )
        weights = self.trainer.to_tensor((users.user > 0) / (self.settings.layers + 1))
        e_u += select_rows(E0, users.user) * weights[:, None]
        return F.linear(e_u, self.get_cached(self.compute_item_vectors))

    def compute_vectors(self) -> FieldVectors:
        E = self.network.propagate(self.network.E0, self.settings.layers).cpu().numpy()
        return {"user": E[: self.user_count], "item": E[self.user_count :]}
