"""The base class of list models with a sparse item-item matrix."""

import numpy as np
from scipy.sparse import csr_array

from recproof.data.events import IntArray, expand_ranges
from recproof.models.top_n.matrix_model import FloatArray, MatrixModel
from recproof.models.top_n.matrix_settings import MatrixSettings

# Small enough that popularity orders only the items that no neighbour list reaches.
POPULARITY_SCALE = np.float32(1e-25)


class NeighbourModel[S: MatrixSettings](MatrixModel[S]):
    learned = ("offsets", "neighbours", "similarities")

    def fit_neighbours(
        self, left: csr_array, right: csr_array, norms: FloatArray, shrinkage: float, count: int
    ) -> None:
        """The arguments are those of `find_top_products`."""
        from recproof.models.kernels.sparse_products import find_top_products, to_csr_arrays

        self.offsets, self.neighbours, self.similarities = find_top_products(
            to_csr_arrays(left), to_csr_arrays(right), norms, float(shrinkage), count
        )

    def score_rows(self, rows: csr_array, users: IntArray, scores: FloatArray) -> None:
        scores[:] = POPULARITY_SCALE * self.popularity[: self.known]
        if len(scores) > 1:
            from recproof.models.kernels.sparse_products import add_product, to_csr_arrays

            matrix = self.offsets, self.neighbours, self.similarities
            add_product(scores, to_csr_arrays(rows), matrix)
        elif len(scores):
            # Loading numba and a kernel takes far longer than one row's sums.
            start, end = self.offsets[np.stack([rows.indices, rows.indices + 1])].astype(np.int64)
            indices, offsets = expand_ranges(start, end)
            values = rows.data.repeat(np.diff(offsets)) * self.similarities[indices]
            np.add.at(scores[0], self.neighbours[indices], values)
