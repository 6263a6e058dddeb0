import numpy as np

from recproof.evaluation.ranks import Scores
from recproof.models.base import ModelContext, Recommender
from recproof.models.top_n.buyagain import Settings
from recproof.models.top_n.repeat_scores import compute_repeat_scores
from recproof.tasks.user_items import Interactions, UserItems

# The score of the most popular item. Each of the user's own items scores more.
POPULARITY_SCALE = 1e-4


class Model(Recommender[UserItems]):
    learned = ("popularity",)

    def __init__(
        self, settings: Settings, training: Interactions, model_context: ModelContext
    ) -> None:
        self.settings, self.training = settings, training

    def train_epoch(self) -> float:
        counts = self.training.popularity
        self.popularity = (POPULARITY_SCALE * counts / counts.max(initial=1)).astype(np.float32)
        return 0.0

    def predict(self, queries: UserItems) -> Scores:
        scores = np.tile(self.popularity, (len(queries), 1))
        repeats = compute_repeat_scores(queries, len(self.popularity), self.settings)
        scores[repeats.coords] += repeats.data + 2 * POPULARITY_SCALE
        return scores
