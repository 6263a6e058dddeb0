import numpy as np
from scipy.sparse import csr_array

from recproof.models.top_n.neighbour_model import NeighbourModel
from recproof.models.top_n.rp3beta import Settings


def compute_transitions(matrix: csr_array, exponent: float) -> csr_array:
    """Return the row-normalised `matrix`, with each value raised to `exponent`."""
    probabilities = matrix.data / matrix.sum(axis=1).repeat(np.diff(matrix.indptr))
    return csr_array((probabilities**exponent, matrix.indices, matrix.indptr), matrix.shape)


class Model(NeighbourModel[Settings]):
    def train_epoch(self) -> float:
        """s(i, j) = Σᵤ P(u | i)^α P(j | u)^α / degree(j)^β."""
        settings = self.settings
        to_users = compute_transitions(self.matrix.T.tocsr(), settings.alpha)
        to_items = compute_transitions(self.matrix, settings.alpha)
        to_items.data /= self.item_degrees[to_items.indices] ** settings.beta
        norms = np.ones(self.known, np.float32)
        self.fit_neighbours(to_users, to_items, norms, 0, settings.neighbours)
        return 0.0
