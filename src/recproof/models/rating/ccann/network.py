import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from recproof.models.layers.factorization_machine import FactorizationMachine
from recproof.models.layers.fields import FieldEmbedding
from recproof.models.rating.ccann import Settings
from recproof.tasks.rating import Ratings


class Network(nn.Module):
    """p_j = ReLU(Wp_j [p; k_j] + bp_j), and q_j likewise
    α = softmax_j h·ReLU(W1 [p_j; q_j] + b1)
    r = FM(Σ α_j [p_j; q_j])
    """

    def __init__(
        self, settings: Settings, training: Ratings, initial_vectors: NDArray[np.float32] | None
    ) -> None:
        super().__init__()
        d, m = settings.size, training.contexts.shape[1]
        self.vectors = FieldEmbedding(
            training.sizes.values(), d, settings.initial_scale, initial_vectors
        )
        # Wp_1, Wq_1, Wp_2 and so on, stacked, so that one product makes every p_j and q_j.
        bound = (2 * d) ** -0.5
        self.weights = nn.Parameter(torch.empty(2 * m, 2 * d, d).uniform_(-bound, bound))
        self.biases = nn.Parameter(torch.empty(2 * m, 1, d).uniform_(-bound, bound))
        self.pairs: Tensor
        pairs = [field for j in range(m) for side in (0, 1) for field in (side, 2 + j)]
        self.register_buffer("pairs", torch.tensor(pairs), persistent=False)
        self.attention = nn.Sequential(nn.Linear(2 * d, d), nn.ReLU(), nn.Linear(d, 1, bias=False))
        self.fm = FactorizationMachine(2 * d, settings.fm_rank, training.mean)

    def compute_attention(self, fields: Tensor) -> tuple[Tensor, Tensor]:
        """[p_j; q_j] and α_j, for each row and context j."""
        rows, (sides, inputs, _) = len(fields), self.weights.shape
        joined = self.vectors(fields).index_select(1, self.pairs).view(rows, sides, inputs)
        in_context = torch.baddbmm(self.biases, joined.transpose(0, 1), self.weights).relu()
        pq = in_context.transpose(0, 1).reshape(rows, -1, inputs)
        return pq, self.attention(pq).softmax(1)

    def forward(self, fields: Tensor) -> Tensor:
        pq, alpha = self.compute_attention(fields)
        rating: Tensor = self.fm((alpha * pq).sum(1))
        return rating
