"""The base class of list models that learn a vector for each item."""

import numpy as np

from recproof.data.events import IntArray
from recproof.models.base import FieldVectors
from recproof.models.top_n.matrix_model import FloatArray, MatrixModel
from recproof.models.top_n.matrix_settings import MatrixSettings


class VectorModel[S: MatrixSettings](MatrixModel[S]):
    item_vectors: FloatArray

    def sample_vectors(self, degrees: IntArray, size: int) -> FloatArray:
        """Return small random vectors, with zeros where `degrees` is 0."""
        vectors = self.random.random((len(degrees), size), np.float32) - np.float32(0.5)
        vectors *= np.float32(0.3 / size**0.5) * (degrees > 0)[:, None]
        return vectors

    def score_similar_items(self, items: IntArray) -> FloatArray | None:
        """Return the cosines of the item vectors, or None if an item has no training row."""
        if not self.popularity[items].all():
            return None
        vectors = self.item_vectors
        norms = np.sqrt(np.einsum("ik,ik->i", vectors, vectors)).clip(min=1e-12)
        scores = np.zeros((len(items), len(self.popularity)), np.float32)
        scores[:, : self.known] = vectors[items] @ vectors.T / np.outer(norms[items], norms)
        return scores

    def compute_vectors(self) -> FieldVectors:
        return {"item": self.item_vectors}
