"""The list models without torch, against their textbook forms and worked examples."""

from importlib import import_module

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array

from recproof.core.errors import RecproofError
from recproof.models.base import ModelContext
from recproof.models.kernels.implicit_factors import run_bpr_steps
from recproof.models.kernels.sparse_products import find_top_products, to_csr_arrays
from recproof.models.registry import get_settings_class
from recproof.tasks.user_items import Interactions, UserItems

MATRIX_MODELS = ["itemknn", "rp3beta", "ease", "ials", "bpr"]


def create_history(items, ages=None):
    arrays = np.array(items, int), np.ones(len(items), "f4"), np.array(ages or [0] * len(items))
    return UserItems(np.array([0]), np.array([0, len(items)]), *arrays)


def train_model(name, matrix, bases=None, **values):
    """Add the unknown user, the padding item, and a last item without a training row."""
    cells = csr_array(np.pad(matrix, (1, 0)).astype("f4"))
    items, item_count = cells.indices.astype(int), cells.shape[1] + 1
    users = UserItems(np.arange(cells.shape[0]), cells.indptr, items, cells.data, 0 * items)
    popularity, catalogue = np.bincount(items, minlength=item_count), {"item": range(item_count)}
    training = Interactions(users, popularity, pa.table(catalogue), item_count - 1)
    settings = get_settings_class(name)(**values)
    context = ModelContext({}, np.random.default_rng(0), "cpu", bases or {})
    model = import_module(settings.get_implementation_module()).Model(settings, training, context)
    losses = [model.train_epoch() for _ in range(settings.epochs)]
    return model, model.predict(users)[1:, 1:-1], losses


def create_matrix(user_count=30, item_count=20):
    matrix = np.random.default_rng(0).random((user_count, item_count)) < 0.3
    matrix[0], matrix[:, 0] = True, True
    return matrix.astype(float)


def remove_diagonal(matrix):
    return matrix - np.diag(matrix.diagonal())


@pytest.mark.parametrize("shape", [(30, 20), (20, 30), (270, 300), (300, 270)])
def test_ease_matches_the_closed_form_on_log_counts(shape):
    counts = create_matrix(*shape) * np.random.default_rng(1).zipf(2, shape)
    X = np.log1p(counts) / np.log1p(counts[counts > 0]).mean()
    P = np.linalg.inv(X.T @ X + 20 * np.eye(shape[1]))
    model, scores, _ = train_model("ease", counts, penalty=20)
    np.testing.assert_allclose(scores, X @ remove_diagonal(-P / P.diagonal()), atol=1e-3)
    assert len(model.weights) == min(shape) + 1


def test_ease_rejects_a_gram_matrix_above_max_gram_size():
    with pytest.raises(RecproofError, match="30 users and 20 items both exceed"):
        train_model("ease", create_matrix(), max_gram_size=19)
    assert not get_settings_class("ease")().get_skip_reason(5_000, 100_000)


@pytest.mark.parametrize("weighting", ["none", "tfidf", "bm25"])
def test_itemknn_matches_the_shrunk_cosine(weighting):
    X = W = create_matrix()
    if weighting == "bm25":
        W = X * 2.2 / (X + 1.2 * (0.25 + 0.75 * X.sum(0) / X.sum(0).mean()))
    if weighting != "none":
        idf = np.log1p(20 / X.sum(1, keepdims=True))
        W = W * idf / (X * idf)[X > 0].mean()
    norms = np.linalg.norm(W, axis=0)
    expected = X @ remove_diagonal(W.T @ W / (np.outer(norms, norms) + 5))
    _, scores, _ = train_model("itemknn", X, shrinkage=5, weighting=weighting)
    np.testing.assert_allclose(scores, expected, atol=1e-5)


def test_rp3beta_matches_the_random_walk():
    X = create_matrix()
    walk = (X / X.sum(0)).T ** 0.7 @ (X / X.sum(1, keepdims=True)) ** 0.7 / X.sum(0) ** 0.4
    _, scores, _ = train_model("rp3beta", X, alpha=0.7, beta=0.4)
    np.testing.assert_allclose(scores, X @ remove_diagonal(walk), atol=1e-5)


@pytest.mark.parametrize("count", [1, 5, 19])
def test_top_products_keep_the_largest_values_despite_ties(count):
    X = create_matrix()
    left, right = to_csr_arrays(csr_array(X.T)), to_csr_arrays(csr_array(X))
    offsets, indices, values = find_top_products(left, right, np.ones(20, "f4"), 0.0, count)
    products, indices = remove_diagonal(X.T @ X), indices.reshape(20, count).astype(int)
    assert offsets.tolist() == list(range(0, 20 * count + 1, count))
    np.testing.assert_array_equal(np.take_along_axis(products, indices, 1).ravel(), values)
    np.testing.assert_array_equal(np.sort(values.reshape(20, -1)), np.sort(products)[:, -count:])


def test_ials_scores_and_loss_match_exact_least_squares():
    X = create_matrix()
    model, scores, losses = train_model(
        "ials", X, factors=4, alpha=3, penalty=2, epochs=40, passes=1
    )
    Y, C = model.item_vectors[1:].astype(float), 1 + 3 * X
    U = np.array(
        [
            np.linalg.solve(Y.T * c @ Y + 2 * np.eye(4), Y.T @ (c * x))
            for c, x in zip(C, X, strict=True)
        ]
    )
    loss = (C * (X - U @ Y.T) ** 2).sum() + 2 * ((U**2).sum() + (Y**2).sum())
    np.testing.assert_allclose(scores, U @ Y.T, atol=1e-4)
    assert losses[-1] == pytest.approx(loss / X.sum(), rel=5e-3)
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("negative", [0, 1])
def test_bpr_step_follows_the_gradient_and_skips_an_observed_negative(negative):
    P, Q, biases = np.array([[1, 2]], "f4"), np.eye(2, dtype="f4"), np.zeros(2, "f4")
    rows = to_csr_arrays(csr_array([[1.0, 0]]))
    run_bpr_steps(rows, np.array([0]), np.array([negative]), P, Q, biases, 0.1, 0.5)
    # The margin is -1.
    step, decay = (0.1 / (1 + np.exp(-1)), 0.95) if negative else (0, 1)
    np.testing.assert_allclose(P, [[decay + step, 2 * decay - step]], 1e-5)
    np.testing.assert_allclose(Q, decay * np.eye(2) + step * np.array([[1, 2], [-1, -2]]), 1e-5)
    np.testing.assert_allclose(biases, [step, -step], 1e-5)


@pytest.mark.parametrize("name", MATRIX_MODELS)
def test_new_user_and_similar_items_follow_planted_clusters(name):
    X = np.kron(np.eye(2), np.ones((60, 10))) * (np.random.default_rng(0).random((120, 20)) < 0.6)
    model, _, _ = train_model(name, X)
    for scores in model.predict(create_history([1])), model.score_similar_items(np.array([1])):
        assert scores[0, 2:11].min() > scores[0, 11:21].max()
    assert model.score_similar_items(np.array([21])) is None
    for items in [], [21]:
        scores = model.predict(create_history(items))[0, 1:-1]
        np.testing.assert_allclose(scores, X.sum(0) / X.sum(0).max(), 1e-6)


def test_recency_discounts_older_events():
    model, _, _ = train_model("ease", create_matrix(), recency=1)
    expected = model.predict(create_history([2])) / 4 + model.predict(create_history([3]))
    np.testing.assert_allclose(model.predict(create_history([2, 3], [3, 0])), expected, atol=1e-6)


@pytest.mark.parametrize(("half_life", "expected"), [(100, [4, 3, 1, 2]), (0.5, [3, 4, 1, 2])])
def test_buyagain_ranks_by_decayed_count_and_then_popularity(half_life, expected):
    model, _, _ = train_model("buyagain", np.tri(4), half_life=half_life)
    scores = model.predict(create_history([4, 4, 3], [2, 1, 0]))[0]
    assert np.argsort(-scores)[:4].tolist() == expected


def test_blend_adds_scaled_base_scores_to_repeat_scores():
    base, _, _ = train_model("pop", np.tri(4))
    model, _, _ = train_model("blend", np.tri(4), {"base": base}, repeat_weight=0.75, half_life=1)
    expected = np.array([0, 4, 3, 2, 1, 0]) / (4 - 10 / 6) / 4 + [0, 0, 0, 0.75, 0.375, 0]
    np.testing.assert_allclose(model.predict(create_history([4, 3], [1, 0]))[0], expected, 1e-6)
