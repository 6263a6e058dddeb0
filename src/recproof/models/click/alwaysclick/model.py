import numpy as np
from numpy.typing import NDArray

from recproof.models.base import ModelContext, Recommender
from recproof.models.click.alwaysclick import Settings
from recproof.tasks.click import Clicks, Queries


class Model(Recommender[Queries]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        pass

    def train_epoch(self) -> float:
        return 0.0

    def predict(self, queries: Queries) -> NDArray[np.float64]:
        return np.ones(len(queries))
