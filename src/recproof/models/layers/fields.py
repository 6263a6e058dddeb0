"""One table of vectors for a row's user, item and context values."""

from collections.abc import Collection

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from recproof.data.splitting.storage import UNKNOWN


class FieldEmbedding(nn.Module):
    """Maps (rows, fields) indices to (rows, fields, size) vectors, with a sparse gradient.

    Args:
        field_sizes: The number of values of each field. The user and the item come first.
        size: The size of a vector.
        scale: The standard deviation of the initial vectors.
        initial_vectors: Pretrained vectors of variance 1, which replace the random ones.
    """

    def __init__(
        self,
        field_sizes: Collection[int],
        size: int,
        scale: float,
        initial_vectors: NDArray[np.float32] | None = None,
    ) -> None:
        super().__init__()
        # Each field's first row, and then the row count.
        self.bounds: list[int] = np.cumsum([0, *field_sizes]).tolist()
        self.offsets: Tensor
        self.register_buffer("offsets", torch.tensor(self.bounds[:-1]), persistent=False)
        vectors = (
            torch.randn(sum(field_sizes), size)
            if initial_vectors is None
            else torch.tensor(initial_vectors)
        )
        # The unknown user and item get no gradient, so their vectors remain zero.
        vectors[self.offsets[:2] + UNKNOWN] = 0
        self.table = nn.Parameter(scale * vectors)

    def forward(self, fields: Tensor) -> Tensor:
        return F.embedding(fields + self.offsets, self.table, sparse=True)


def sum_pairwise_products(vectors: Tensor) -> Tensor:
    """Compute Σ_{f<g} e_f ⊙ e_g, from (rows, fields, size) to (rows, size)."""
    return 0.5 * (vectors.sum(1).square() - vectors.square().sum(1))
