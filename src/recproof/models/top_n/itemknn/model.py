import numpy as np

from recproof.models.top_n.itemknn import Settings
from recproof.models.top_n.neighbour_model import NeighbourModel

BM25_K1, BM25_B = 1.2, 0.75


class Model(NeighbourModel[Settings]):
    def train_epoch(self) -> float:
        """s(i, j) = xᵢ·xⱼ / (‖xᵢ‖ ‖xⱼ‖ + shrinkage). Items are the documents, users the terms."""
        settings, X = self.settings, self.matrix.copy()
        if settings.weighting == "bm25":
            lengths = np.bincount(X.indices, X.data)
            relative_lengths = lengths[X.indices] / lengths[lengths > 0].mean()
            X.data *= (BM25_K1 + 1) / (X.data + BM25_K1 * (1 - BM25_B + BM25_B * relative_lengths))
        if settings.weighting != "none":
            degrees = np.diff(X.indptr)
            idf = np.log1p(np.count_nonzero(self.item_degrees) / degrees.repeat(degrees))
            # A mean of 1 keeps the scale of `shrinkage` independent of the weighting.
            X.data *= idf / idf.mean()
        norms = np.sqrt(np.bincount(X.indices, X.data**2, self.known)).astype(np.float32)
        self.fit_neighbours(X.T.tocsr(), X, norms, settings.shrinkage, settings.neighbours)
        return 0.0
