"""Ratings as u·v, fitted by alternating least squares."""

import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.data.splitting.storage import UNKNOWN
from recproof.evaluation.losses import compute_mse
from recproof.models.base import FieldVectors, ModelContext, Recommender
from recproof.tasks.rating import Queries, Ratings

FloatArray = NDArray[np.float64]
# At this norm, u·v is 4 at the prior: about a mean rating, as if no offset were needed.
PRIOR_NORM = 2.0
INITIAL_STD = 0.1
# Conjugate gradient steps per alternation. Few suffice, since each starts from the last solution.
STEP_COUNT = 2
# Up to this many pairs are scored without a kernel, which spares a process the loading of numba.
MAX_NUMPY_PAIRS = 1000


class GroupedRatings:
    """The training ratings grouped by user, or by item."""

    def __init__(
        self, ids: IntArray, other_ids: IntArray, targets: FloatArray, id_count: int
    ) -> None:
        order = np.argsort(ids, kind="stable")
        self.offsets = np.searchsorted(ids[order], np.arange(id_count + 1))
        self.other_ids, self.targets = other_ids[order], targets[order]
        self.counts = np.diff(self.offsets)

    def solve_factors(
        self,
        fixed: FloatArray,
        penalty: float | FloatArray,
        priors: FloatArray,
        start: FloatArray,
        step_count: int,
    ) -> FloatArray:
        """Minimise Σ(r - x·fixed)² + penalty ‖x - prior‖² for each x, iterating from `start`.

        The solution is exact if `step_count` is the number of factors.
        """
        from recproof.models.kernels.least_squares import solve_ridge

        penalties = np.full(len(priors), penalty, np.float64)
        return solve_ridge(
            self.offsets, self.other_ids, self.targets, fixed, penalties, priors, start, step_count
        )


class FactorModel(Recommender[Queries]):
    """Predicts the training mean plus u·v, minus the value of u·v at the priors.

    The priors are centred on one shared vector, not on zero. Moving along it is a user's or an
    item's bias, which sparse data can support and factors around zero cannot express.
    """

    learned: tuple[str, ...] = ("users", "items")
    carried: tuple[str, ...] = ()

    def __init__(self, training: Ratings, model_context: ModelContext, factors: int) -> None:
        self.training = training
        self.level = PRIOR_NORM / factors**0.5
        self.offset = training.mean - PRIOR_NORM**2
        targets = training.rating - self.offset
        self.by_user = GroupedRatings(training.user, training.item, targets, training.users)
        self.by_item = GroupedRatings(training.item, training.user, targets, training.items)
        self.users = np.full((training.users, factors), self.level)
        self.items = model_context.random.normal(
            self.level, INITIAL_STD / factors**0.5, (training.items, factors)
        )

    def fit_users(self, penalty: float | FloatArray, step_count: int = STEP_COUNT) -> None:
        priors = np.full_like(self.users, self.level)
        self.users = self.by_user.solve_factors(self.items, penalty, priors, self.users, step_count)

    def fit_items(self, penalty: float | FloatArray, shifts: float | FloatArray = 0.0) -> None:
        """`shifts` is added to each item's prior. Text models derive it from the reviews."""
        priors = np.full_like(self.items, self.level) + shifts
        priors[UNKNOWN] = self.level
        self.items = self.by_item.solve_factors(self.users, penalty, priors, self.items, STEP_COUNT)

    def predict(self, queries: Queries) -> FloatArray:
        if len(queries.user) <= MAX_NUMPY_PAIRS:
            products: FloatArray = np.vecdot(self.users[queries.user], self.items[queries.item])
            return self.offset + products
        from recproof.models.kernels.least_squares import compute_row_products

        return self.offset + compute_row_products(
            self.users, self.items, queries.user, queries.item
        )

    def compute_training_error(self) -> float:
        return compute_mse(self.training.rating, self.predict(self.training.queries))

    def compute_vectors(self) -> FieldVectors:
        return {"user": self.users, "item": self.items}
