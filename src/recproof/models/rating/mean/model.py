import numpy as np
from numpy.typing import NDArray

from recproof.models.base import ModelContext, Recommender
from recproof.models.rating.mean import Settings
from recproof.tasks.rating import Queries, Ratings


class Model(Recommender[Queries]):
    learned = ("mean",)

    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        self.ratings = training.rating
        self.mean = np.zeros(1)

    def train_epoch(self) -> float:
        self.mean = self.ratings.mean(keepdims=True)
        return float(self.ratings.var())

    def predict(self, queries: Queries) -> NDArray[np.float64]:
        return self.mean.repeat(len(queries))
