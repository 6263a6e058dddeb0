import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.evaluation.ranks import Scores
from recproof.models.base import FieldVectors, ModelContext, Recommender
from recproof.models.top_n.blend import Settings
from recproof.models.top_n.repeat_scores import compute_repeat_scores
from recproof.tasks.user_items import Interactions, UserItems


class Model(Recommender[UserItems]):
    def __init__(
        self, settings: Settings, training: Interactions, model_context: ModelContext
    ) -> None:
        self.settings = settings
        self.base: Recommender[UserItems] = model_context.bases["base"]

    def train_epoch(self) -> float:
        return 0.0

    def predict(self, queries: UserItems) -> Scores:
        """The base's scores are scaled so that a row's maximum is 1 above its mean."""
        with self.base.configure_arithmetic():
            scores = np.array(self.base.predict(queries), np.float32)
        weight, ranges = self.settings.repeat_weight, scores.max(axis=1) - scores.mean(axis=1)
        scores *= (1 - weight) / np.where(ranges > 0, ranges, 1)[:, None]
        repeats = compute_repeat_scores(queries, scores.shape[1], self.settings)
        scores[repeats.coords] += weight * repeats.data
        return scores

    def score_similar_items(self, items: IntArray) -> NDArray[np.floating] | None:
        with self.base.configure_arithmetic():
            return self.base.score_similar_items(items)

    def compute_vectors(self) -> FieldVectors:
        with self.base.configure_arithmetic():
            return self.base.compute_vectors()
