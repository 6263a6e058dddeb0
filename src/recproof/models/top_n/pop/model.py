from collections.abc import Sized

import numpy as np

from recproof.evaluation.ranks import Scores
from recproof.models.base import ModelContext, Recommender
from recproof.models.settings import ModelSettings
from recproof.tasks.user_items import Interactions


class Model(Recommender[Sized]):
    learned = ("counts",)

    def __init__(
        self, settings: ModelSettings, training: Interactions, model_context: ModelContext
    ) -> None:
        self.training = training
        self.counts = np.zeros(len(training.popularity), np.float32)

    def train_epoch(self) -> float:
        self.counts = self.training.popularity.astype(np.float32)
        return 0.0

    def predict(self, queries: Sized) -> Scores:
        return np.tile(self.counts, (len(queries), 1))
