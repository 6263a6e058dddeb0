import numpy as np

from recproof.models.base import ModelContext
from recproof.models.kernels.least_squares import FloatArray
from recproof.models.rating.ctr import Settings
from recproof.models.rating.factor_model import FactorModel
from recproof.models.rating.topics import (
    build_item_bags,
    compute_expected_counts,
    fit_lda,
    normalize_word_counts,
)
from recproof.tasks.rating import Ratings

BISECTIONS = 50


class Model(FactorModel):
    carried = ("theta", "phi")

    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        super().__init__(training, model_context, settings.topics)
        self.settings, self.rng = settings, model_context.random
        self.bags = build_item_bags(training, model_context, settings.vocabulary)
        self.theta = self.phi = np.empty(0)

    def train_epoch(self) -> float:
        settings, uniform = self.settings, 1 / self.settings.topics
        if not len(self.theta):
            self.theta, self.phi = fit_lda(
                self.bags, settings.topics, settings.alpha, settings.topic_rounds, self.rng
            )
            self.items = self.level + self.theta - uniform
        self.fit_users(settings.user_penalty)
        self.fit_items(settings.item_penalty, self.theta - uniform)
        item_counts, word_counts = compute_expected_counts(self.bags, self.theta, self.phi)
        self.theta, self.phi = (
            solve_topic_weights(
                item_counts, self.items - self.level + uniform, settings.item_penalty
            ),
            normalize_word_counts(word_counts),
        )
        return self.compute_training_error()


def solve_topic_weights(counts: FloatArray, vectors: FloatArray, penalty: float) -> FloatArray:
    """For each row, the θ on the simplex that maximises Σ n log θ - penalty/2 ‖v - θ‖²."""

    def compute_theta(multiplier: FloatArray) -> FloatArray:
        b = penalty * vectors - multiplier
        theta: FloatArray = (b + np.sqrt(b**2 + 4 * penalty * counts)) / (2 * penalty)
        return theta

    # Σθ decreases in the simplex's Lagrange multiplier, and is 1 between `low` and `high`.
    max_term = penalty * vectors.max(axis=1, keepdims=True)
    low, high = max_term - penalty, max_term + counts.sum(axis=1, keepdims=True)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        too_large = compute_theta(middle).sum(axis=1, keepdims=True) > 1
        low, high = np.where(too_large, middle, low), np.where(too_large, high, middle)
    return compute_theta(low)
