"""MultVAE and LightGCN against their papers' equations on dense matrices."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from recproof.models.base import ModelContext
from recproof.models.top_n import lightgcn, multvae
from recproof.models.top_n.lightgcn.model import Model as LightGCN
from recproof.models.top_n.multvae.model import Model as MultVAE
from recproof.tasks.user_items import Interactions, UserItems

USER_COUNT, KNOWN_COUNT, ITEM_COUNT = 9, 12, 14


def create_user_items(matrix, users):
    rows, items = np.nonzero(matrix)
    offsets = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return UserItems(users, offsets, items, np.full(len(items), 3, np.float32), 0 * items)


@pytest.fixture
def matrix():
    values = np.random.default_rng(0).random((USER_COUNT, KNOWN_COUNT)) < 0.4
    values |= np.eye(USER_COUNT, KNOWN_COUNT, dtype=bool)
    values[0] = values[:, 0] = False
    return values.astype(np.float32)


def create_model(model_class, settings, matrix):
    users = create_user_items(matrix, np.arange(USER_COUNT))
    training = Interactions(
        users, np.bincount(users.items, minlength=ITEM_COUNT), None, KNOWN_COUNT
    )
    return model_class(settings, training, ModelContext({}, np.random.default_rng(0), "cpu"))


def propagate_densely(matrix, vectors, layers):
    adjacency = torch.zeros(len(vectors), len(vectors))
    adjacency[:USER_COUNT, USER_COUNT:] = torch.tensor(matrix)
    adjacency = adjacency + adjacency.T
    scales = adjacency.sum(1).clamp(min=1) ** -0.5
    adjacency = scales[:, None] * adjacency * scales
    return sum(adjacency.matrix_power(k) @ vectors for k in range(layers + 1)) / (layers + 1)


@pytest.mark.parametrize("layers", [1, 3])
def test_lightgcn_scores_and_gradients_equal_the_dense_form(matrix, layers):
    model = create_model(LightGCN, lightgcn.Settings(size=5, layers=layers), matrix)
    initial_vectors = model.network.E0
    expected = propagate_densely(matrix, initial_vectors, layers)
    scores = (expected[1:USER_COUNT] @ expected[USER_COUNT:].T).detach()
    actual = model.predict(model.training.users)[1:, :KNOWN_COUNT]
    np.testing.assert_allclose(actual, scores, atol=1e-6)
    gradients = [
        torch.autograd.grad(vectors.exp().sum(), initial_vectors)
        for vectors in (model.network(), expected)
    ]
    torch.testing.assert_close(*gradients)


def test_multvae_loss_equals_the_dense_form(matrix):
    settings = multvae.Settings(hidden=7, size=3, dropout=0, beta=0.6, annealing_steps=4)
    model = create_model(MultVAE, settings, matrix)
    network, x = model.network, torch.tensor(matrix[1:])
    mu, log_variance = network.g(F.normalize(x) @ network.W + network.b).chunk(2, 1)
    posterior = torch.distributions.Normal(mu, (log_variance / 2).exp())
    kl = torch.distributions.kl_divergence(posterior, torch.distributions.Normal(0, 1)).sum(1)
    torch.manual_seed(0)
    likelihood = (network.f(posterior.rsample()).log_softmax(1) * x).sum(1)
    for beta in (0, 0.15, 0.3, 0.45, 0.6, 0.6):
        torch.manual_seed(0)
        torch.testing.assert_close(model.loss(np.arange(len(x))), (beta * kl - likelihood).mean())


@pytest.mark.parametrize(
    ("model_class", "settings"),
    [(LightGCN, lightgcn.Settings()), (MultVAE, multvae.Settings(hidden=7, size=3))],
)
def test_empty_history_gets_popularity_and_untrained_items_rank_last(matrix, model_class, settings):
    model = create_model(model_class, settings, matrix)
    scores = model.predict(create_user_items(matrix[:2], np.zeros(2, int)))
    np.testing.assert_allclose(np.expm1(scores[0, :KNOWN_COUNT]), matrix.sum(0), rtol=1e-5)
    assert (scores[:, KNOWN_COUNT:].max(1) < scores[:, :KNOWN_COUNT].min(1)).all()
