import numpy as np
from numpy.typing import NDArray

from recproof.evaluation.losses import compute_log_loss
from recproof.models.base import ModelContext, Recommender
from recproof.models.click.itemmean import Settings
from recproof.tasks.click import Clicks, Queries


class Model(Recommender[Queries]):
    # Each item's smoothed click rate. Saved models hold the name.
    learned = ("shares",)

    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        self.training, self.prior = training, settings.prior_rows
        self.shares = np.zeros(training.known)

    def train_epoch(self) -> float:
        items, labels, known = self.training.queries.item, self.training.label, self.training.known
        likes, rows = np.bincount(items, labels, known), np.bincount(items, minlength=known)
        self.shares = (likes + self.prior * labels.mean()) / (rows + self.prior)
        return compute_log_loss(labels, self.shares[items])

    def predict(self, queries: Queries) -> NDArray[np.float64]:
        return self.shares[np.where(queries.item < len(self.shares), queries.item, 0)]
