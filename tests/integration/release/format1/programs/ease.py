"""EASE (Steck, 2019): a linear map from the items that a user has had to all items."""

import numpy as np
from scipy.sparse import csr_array

from recproof.models.base import Recommender
from recproof.models.sequence_settings import NextItemSettings
from recproof.training.spaces import LogBetween


class Settings(NextItemSettings):
    space = {"penalty": LogBetween(1, 1000)}
    penalty: float = 50


class Model(Recommender):
    learned = ("B",)

    def __init__(self, settings, training, supplies):
        self.penalty, self.users = settings.penalty, training.users
        self.size = len(training.catalogue)

    def matrix(self, histories):
        items, offsets = histories.joined()
        return csr_array((np.ones(len(items)), items, offsets), (len(histories), self.size))

    def train_epoch(self):
        X = self.matrix(self.users)
        P = np.linalg.inv((X.T @ X).toarray() + self.penalty * np.eye(self.size))
        self.B = np.eye(self.size) - P / P.diagonal()
        return 0.0

    def predict(self, histories):
        return self.matrix(histories) @ self.B
