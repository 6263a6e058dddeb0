import numpy as np
from scipy.sparse import csr_array

from recproof.data.events import IntArray
from recproof.models.base import FieldVectors
from recproof.models.kernels.implicit_factors import run_bpr_steps
from recproof.models.kernels.sparse_products import FloatArray, to_csr_arrays
from recproof.models.top_n.bpr import Settings
from recproof.models.top_n.vector_model import VectorModel


class Model(VectorModel[Settings]):
    """A row's vector is a multiple of its mean item vector, plus its user's residual.

    For a training history that is the learned user vector. It also follows new events and users.
    """

    learned = ("user_vectors", "item_vectors", "biases")
    carried = ()

    def initialize_weights(self) -> None:
        self.user_vectors = self.sample_vectors(np.diff(self.matrix.indptr), self.settings.factors)
        self.item_vectors = self.sample_vectors(self.item_degrees, self.settings.factors)
        self.biases = np.zeros(self.known, np.float32)

    def train_epoch(self) -> float:
        """Return the mean probability that a sampled item outranks an observed one."""
        settings, rows, total_error = self.settings, to_csr_arrays(self.matrix), 0.0
        items = np.flatnonzero(self.item_degrees)
        for _ in range(settings.passes):
            total_error += run_bpr_steps(
                rows,
                self.random.permutation(len(self.user_vectors)),
                self.random.choice(items, self.matrix.nnz),
                self.user_vectors,
                self.item_vectors,
                self.biases,
                settings.learning_rate,
                settings.penalty,
            )
        self.prepare_scoring()
        return float(total_error / (settings.passes * self.matrix.nnz))

    def _average_item_vectors(self, rows: csr_array) -> FloatArray:
        means: FloatArray = rows @ self.item_vectors / rows.sum(axis=1).clip(min=1e-30)[:, None]
        return means

    def prepare_scoring(self) -> None:
        means = self._average_item_vectors(self.matrix)
        self.scale = np.vdot(means, self.user_vectors).clip(min=0) / (np.vdot(means, means) + 1e-30)
        self.residuals = self.user_vectors - self.scale * means

    def score_rows(self, rows: csr_array, users: IntArray, scores: FloatArray) -> None:
        vectors = self.scale * self._average_item_vectors(rows) + self.residuals[users]
        np.matmul(vectors, self.item_vectors.T, out=scores)
        scores += self.biases

    def compute_vectors(self) -> FieldVectors:
        return {"user": self.user_vectors, "item": self.item_vectors}
