"""Predicts 12 for every row."""

import numpy as np

from recproof.models.base import Recommender
from recproof.models.settings import ModelSettings


class Settings(ModelSettings):
    task = "hour"
    uses_torch = False


class Model(Recommender):
    def __init__(self, settings, training, context):
        pass

    def train_epoch(self):
        return 0.0

    def predict(self, items):
        return np.full(len(items), 12.0)
