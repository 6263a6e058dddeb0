import numpy as np
import scipy.optimize
import scipy.sparse
from scipy.special import log_softmax, softmax

from recproof.evaluation.losses import compute_mse
from recproof.models.base import FieldVectors, ModelContext, Recommender
from recproof.models.kernels.least_squares import FloatArray, compute_row_products
from recproof.models.rating.hft import Settings
from recproof.models.rating.topics import (
    build_item_bags,
    compute_expected_counts,
    normalize_word_counts,
)
from recproof.tasks.rating import Queries, Ratings


class Model(Recommender[Queries]):
    """r = μ + b_u + b_i + γ_u·γ_i, and item i's topic proportions are softmax(κ γ_i).

    An epoch divides the words among the topics, then takes L-BFGS steps on the rest.
    """

    learned, carried = ("parameters",), ("words",)

    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        self.settings, self.training = settings, training
        self.mean = training.mean
        self.bags = build_item_bags(training, model_context, settings.vocabulary)
        self.words = normalize_word_counts(
            model_context.random.gamma(1, size=(self.bags.shape[1], settings.factors))
        )
        self.parameters = np.zeros(1 + (training.users + training.items) * (1 + settings.factors))
        self.parameters[0] = 1

    def unpack_parameters(
        self, parameters: FloatArray
    ) -> tuple[float, FloatArray, FloatArray, FloatArray, FloatArray]:
        """κ, and views of b_u, b_i, γ_u and γ_i."""
        users, items, factors = self.training.users, self.training.items, self.settings.factors
        kappa, b_u, b_i, g_u, g_i = np.split(
            parameters, np.cumsum([1, users, items, users * factors])
        )
        return kappa[0], b_u, b_i, g_u.reshape(users, factors), g_i.reshape(items, factors)

    def predict_ratings(self, parameters: FloatArray, rows: Queries | Ratings) -> FloatArray:
        _, b_u, b_i, g_u, g_i = self.unpack_parameters(parameters)
        return (
            self.mean
            + b_u[rows.user]
            + b_i[rows.item]
            + compute_row_products(g_u, g_i, rows.user, rows.item)
        )

    def compute_objective(
        self, parameters: FloatArray, topic_counts: FloatArray
    ) -> tuple[float, FloatArray]:
        """Squared error, plus the penalties, minus the topics' log-likelihood; and its gradient."""
        settings, rows = self.settings, self.training
        kappa, b_u, b_i, g_u, g_i = self.unpack_parameters(parameters)
        errors = self.predict_ratings(parameters, rows) - rows.rating
        error_matrix = scipy.sparse.coo_array(
            (2 * errors, (rows.user, rows.item)), (rows.users, rows.items)
        )
        log_theta = log_softmax(kappa * g_i, axis=1)
        weighted = settings.text_weight * topic_counts
        d_logits = weighted.sum(axis=1, keepdims=True) * np.exp(log_theta) - weighted
        loss = (
            errors @ errors
            + settings.user_bias_penalty * (b_u @ b_u)
            + settings.item_bias_penalty * (b_i @ b_i)
            + settings.factor_penalty * (np.vdot(g_u, g_u) + np.vdot(g_i, g_i))
            - np.vdot(weighted, log_theta)
        )
        gradients = [
            np.vdot(d_logits, g_i),
            np.bincount(rows.user, 2 * errors) + 2 * settings.user_bias_penalty * b_u,
            np.bincount(rows.item, 2 * errors) + 2 * settings.item_bias_penalty * b_i,
            error_matrix @ g_i + 2 * settings.factor_penalty * g_u,
            error_matrix.T @ g_u + 2 * settings.factor_penalty * g_i + kappa * d_logits,
        ]
        return float(loss), np.concatenate(gradients, axis=None)

    def train_epoch(self) -> float:
        kappa, *_, g_i = self.unpack_parameters(self.parameters)
        topic_counts, word_counts = compute_expected_counts(
            self.bags, softmax(kappa * g_i, axis=1), self.words
        )
        self.words = normalize_word_counts(word_counts)
        self.parameters = scipy.optimize.minimize(
            self.compute_objective,
            self.parameters,
            args=(topic_counts,),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": self.settings.steps, "maxcor": 5},
        ).x
        return compute_mse(
            self.training.rating, self.predict_ratings(self.parameters, self.training)
        )

    def predict(self, queries: Queries) -> FloatArray:
        return self.predict_ratings(self.parameters, queries)

    def compute_vectors(self) -> FieldVectors:
        *_, g_u, g_i = self.unpack_parameters(self.parameters)
        return {"user": g_u, "item": g_i}
