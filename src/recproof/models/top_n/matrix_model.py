"""The base class of list models that score a user's row of the user-item matrix."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recproof.data.events import IntArray
from recproof.models.base import ModelContext, Recommender
from recproof.models.top_n.matrix_settings import MatrixSettings
from recproof.tasks.user_items import Interactions, UserItems
from recproof.training.loop import Weights

FloatArray = NDArray[np.float32]


class MatrixModel[S: MatrixSettings](Recommender[UserItems]):
    """`matrix` has a row for each training user, and a column for each known item."""

    def __init__(self, settings: S, training: Interactions, model_context: ModelContext) -> None:
        self.settings, self.random = settings, model_context.random
        self.popularity = (training.popularity / training.popularity.max(initial=1)).astype("f4")
        self.matrix = training.users.to_matrix(training.known)
        self.known = training.known
        self.mean_log_weight = np.log1p(self.matrix.data, dtype=float).mean()
        self.matrix.data = self._transform_weights(self.matrix.data)
        self.item_degrees = np.bincount(self.matrix.indices, minlength=self.known)
        self.initialize_weights()

    def initialize_weights(self) -> None:
        """Create the arrays that the first epoch reads."""

    def prepare_scoring(self) -> None:
        """Derive from the `learned` arrays what `score_rows` needs."""

    @abstractmethod
    def score_rows(self, rows: csr_array, users: IntArray, scores: FloatArray) -> None:
        """Write to `scores`, which is uninitialised and has the shape of `rows`."""

    def _transform_weights(self, weights: FloatArray) -> FloatArray:
        if self.settings.counts == "binary":
            return np.ones_like(weights)
        values: FloatArray = (np.log1p(weights, dtype=float) / self.mean_log_weight).astype("f4")
        return values

    def load_weights(self, weights: Weights) -> None:
        super().load_weights(weights)
        self.prepare_scoring()

    def predict(self, queries: UserItems) -> FloatArray:
        rows = queries.to_matrix(self.known)
        values = self._transform_weights(rows.data)
        if self.settings.recency:
            weights = queries.weights * (1.0 + queries.ages) ** -self.settings.recency
            values *= replace(queries, weights=weights).to_matrix(self.known).data / rows.data
        rows.data = values * (self.item_degrees[rows.indices] > 0)
        rows.eliminate_zeros()
        scores = np.empty((len(queries), len(self.popularity)), np.float32)
        scores[:, self.known :] = 0
        self.score_rows(rows, queries.user, scores[:, : self.known])
        scores[np.diff(rows.indptr) == 0] = self.popularity
        return scores

    def score_similar_items(self, items: IntArray) -> FloatArray | None:
        """Return the scores of single-item histories, or None if an item has no training row."""
        if not self.popularity[items].all():
            return None
        zeros, weights = np.zeros(len(items), np.int64), np.ones(len(items), np.float32)
        return self.predict(UserItems(zeros, np.arange(len(items) + 1), items, weights, zeros))
