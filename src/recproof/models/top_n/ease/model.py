"""P = (XᵀX + λI)⁻¹ and B = I − P / diag(P).

With fewer users than items, the Woodbury identity gives λP = I − S, where S = XᵀKX and
K = (XXᵀ + λI)⁻¹. Then B = (S − diag(S)) / (1 − diag(S)), and only K is stored.
"""

import numpy as np
from scipy.sparse import csr_array

from recproof.core.errors import RecproofError
from recproof.data.events import IntArray
from recproof.models.top_n.ease import Settings
from recproof.models.top_n.matrix_model import FloatArray, MatrixModel
from recproof.training.loop import DivergenceError

BLOCK_SIZE = 256
# An item with more users than this has its row of XᵀK precomputed.
MAX_UNCACHED_DEGREE = 8


def invert_gram_matrix(rows: csr_array, penalty: float) -> FloatArray:
    """Return (`rows` `rows`ᵀ + `penalty` I)⁻¹, in the memory of one dense matrix."""
    # Imported here, since a loaded model needs neither LAPACK nor numba.
    from scipy.linalg import lapack

    from recproof.models.kernels.sparse_products import add_product, to_csr_arrays

    size = rows.shape[0]
    gram = np.zeros((size, size), np.float32)
    add_product(gram, to_csr_arrays(rows), to_csr_arrays(rows.T.tocsr()))
    gram[np.diag_indices(size)] += penalty
    factor, status = lapack.spotrf(gram.T, lower=True, overwrite_a=True)
    if status:
        raise DivergenceError(
            f"the Gram matrix is singular in float32 with ease.penalty = {penalty}. Raise it."
        )
    inverse: FloatArray = lapack.spotri(factor, lower=True, overwrite_c=True)[0].T
    # LAPACK fills one triangle, and the other is zero.
    for start in range(0, size, BLOCK_SIZE):
        block, end = slice(start, start + BLOCK_SIZE), start + BLOCK_SIZE
        inverse[block, block] += np.triu(inverse[block, block], 1).T
        inverse[end:, block] = inverse[block, end:].T
    return inverse


class Model(MatrixModel[Settings]):
    """`weights` is K and `diagonal` is diag(S) if `uses_woodbury`. Otherwise `weights` is B."""

    learned = ("weights", "diagonal")

    @property
    def uses_woodbury(self) -> bool:
        return bool(self.matrix.shape[0] < self.known)

    def train_epoch(self) -> float:
        if reason := self.settings.get_skip_reason(self.matrix.shape[0] - 1, self.known - 1):
            raise RecproofError(reason)
        rows = self.matrix if self.uses_woodbury else self.matrix.T.tocsr()
        self.weights = invert_gram_matrix(rows, self.settings.penalty)
        if self.uses_woodbury:
            from recproof.models.kernels import sparse_products

            item_users = sparse_products.to_csr_arrays(self.matrix.T.tocsr())
            self.diagonal = sparse_products.compute_quadratic_forms(item_users, self.weights)
        else:
            self.diagonal = np.empty(0)
            self.weights /= -self.weights.diagonal()
            np.fill_diagonal(self.weights, 0)
        self.prepare_scoring()
        return 0.0

    def prepare_scoring(self) -> None:
        """Cache XᵀK for the most frequent items, in at most the memory of K."""
        if not self.uses_woodbury:
            return
        K, self.item_users = self.weights, self.matrix.T.tocsr()
        self.divisors = (1 - self.diagonal).clip(min=1e-7).astype(np.float32)
        items = np.argsort(-self.item_degrees, kind="stable")[: len(K)]
        items = items[self.item_degrees[items] > MAX_UNCACHED_DEGREE]
        self.cached_items, self.cached_rows = items, self.item_users[items] @ K
        self.uncached_item_users = self.item_users.copy()
        is_cached = np.isin(np.arange(self.known), items)
        self.uncached_item_users.data[is_cached.repeat(self.item_degrees)] = 0
        self.uncached_item_users.eliminate_zeros()

    def score_rows(self, rows: csr_array, users: IntArray, scores: FloatArray) -> None:
        if not self.uses_woodbury:
            scores[:] = rows @ self.weights
            return
        user_weights = (rows @ self.uncached_item_users) @ self.weights
        user_weights += rows[:, self.cached_items] @ self.cached_rows
        # Small blocks keep the transposes in the CPU cache.
        for start in range(0, len(scores), 32):
            block = slice(start, start + 32)
            scores[block] = (self.item_users @ user_weights[block].T).T
        cells = rows.tocoo()
        scores[cells.coords] -= cells.data * self.diagonal[cells.col]
        scores /= self.divisors
