import numpy as np

from recproof.evaluation.losses import compute_mse
from recproof.models.base import ModelContext, Recommender
from recproof.models.kernels.least_squares import FloatArray, solve_biases
from recproof.models.rating.bias import Settings
from recproof.tasks.rating import Queries, Ratings

MAX_SWEEPS = 100
# In z-scores, as the root mean square of a sweep's changes.
TOLERANCE = 1e-3


class Model(Recommender[Queries]):
    learned = ("user_bias", "item_bias")

    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        self.settings, self.training = settings, training
        self.mean = training.mean
        self.user_bias, self.item_bias = np.zeros(training.users), np.zeros(training.items)

    def train_epoch(self) -> float:
        """Solve for item and user biases alternately, until the change is below `TOLERANCE`."""
        rows, residuals = self.training, self.training.rating - self.mean
        user_weight = np.bincount(rows.user) + self.settings.user_penalty
        item_weight = np.bincount(rows.item) + self.settings.item_penalty
        for _ in range(MAX_SWEEPS):
            previous_bias = self.user_bias
            self.item_bias = solve_biases(
                residuals, rows.item, rows.user, previous_bias, item_weight
            )
            self.user_bias = solve_biases(
                residuals, rows.user, rows.item, self.item_bias, user_weight
            )
            if np.square(self.user_bias - previous_bias).mean() < TOLERANCE**2:
                break
            self._center_biases()
        return compute_mse(rows.rating, self.predict(rows.queries))

    def _center_biases(self) -> None:
        """Shift the user biases by the constant that minimises the penalty, to converge faster."""
        users, items = self.user_bias[1:], self.item_bias[1:]
        user_penalty, item_penalty = self.settings.user_penalty, self.settings.item_penalty
        excess = user_penalty * users.sum() - item_penalty * items.sum()
        users -= excess / (user_penalty * len(users) + item_penalty * len(items))

    def predict(self, queries: Queries) -> FloatArray:
        return self.mean + self.user_bias[queries.user] + self.item_bias[queries.item]
