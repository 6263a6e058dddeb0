"""Predicts each item's mean training hour."""

import numpy as np

from recproof.models.base import Recommender
from recproof.models.settings import ModelSettings


class Settings(ModelSettings):
    task = "hour"
    uses_torch = False


class Model(Recommender):
    learned = ("means",)

    def __init__(self, settings, training, context):
        self.training = training

    def train_epoch(self):
        items, hours, item_count = self.training
        counts = np.bincount(items, minlength=item_count)
        self.means = np.bincount(items, hours, item_count) / np.maximum(counts, 1)
        return 0.0

    def predict(self, items):
        return self.means[items]
