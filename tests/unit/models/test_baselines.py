import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from sklearn.linear_model import Ridge

from recproof.data.sample_splits import generate_review_table, make_split
from recproof.data.splitting.storage import read_partition
from recproof.evaluation.losses import compute_mse
from recproof.models.rating import bias, hft
from recproof.models.rating.ctr.model import solve_topic_weights
from recproof.models.rating.factor_model import GroupedRatings
from recproof.models.rating.topics import compute_expected_counts, fit_lda
from recproof.models.runs import Run
from recproof.testing.runs import prepare_inputs, train_model


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return make_split(
        tmp_path_factory.mktemp("split"), generate_review_table(users=30, items=15, rows=300)
    )


@pytest.mark.parametrize("ratings", [2, 5, 40])
def test_a_least_squares_step_equals_ridge_regression(ratings):
    rng = np.random.default_rng(ratings)
    fixed, priors = rng.normal(size=(50, 5)), rng.normal(size=(2, 5))
    others, targets = rng.choice(50, ratings, replace=False), rng.normal(size=ratings)
    solved = GroupedRatings(np.ones(ratings, int), others, targets, 2).solve_factors(
        fixed, 0.7, priors, fixed[:2], 5
    )
    ridge = Ridge(0.7, fit_intercept=False).fit(fixed[others], targets - fixed[others] @ priors[1])
    np.testing.assert_allclose(solved, [priors[0], priors[1] + ridge.coef_])


def test_bias_equals_ridge_regression_on_indicators(split):
    run = train_model(bias.Settings(user_penalty=3, item_penalty=3), split)
    rows = run.training
    indicators = np.hstack([np.eye(rows.users)[rows.user], np.eye(rows.items)[rows.item]])
    ridge = Ridge(3, fit_intercept=False).fit(indicators, rows.rating - rows.rating.mean())
    biases = run.target_unit * np.append(run.model.user_bias, run.model.item_bias)
    np.testing.assert_allclose(biases, ridge.coef_, atol=1e-3)


def test_expected_counts_equal_the_dense_formula():
    rng = np.random.default_rng(0)
    counts = rng.poisson(1, (4, 9)).astype(np.float32)
    theta, phi = rng.dirichlet(np.ones(3), 4), rng.dirichlet(np.ones(9), 3).T
    joint = theta[:, None] * phi[None]
    divided = counts[..., None] * joint / joint.sum(2, keepdims=True)
    by_item, by_word = compute_expected_counts(scipy.sparse.csr_array(counts), theta, phi)
    np.testing.assert_allclose(by_item, divided.sum(1), rtol=1e-5)
    np.testing.assert_allclose(by_word, divided.sum(0), rtol=1e-5)


def test_lda_recovers_planted_topics():
    rng = np.random.default_rng(0)
    topics = np.kron(np.eye(3), np.full(10, 0.1))
    planted = rng.dirichlet(np.full(3, 0.3), 200)
    bags = scipy.sparse.csr_array(rng.multinomial(200, planted @ topics).astype(np.float32))
    theta, phi = fit_lda(bags, 3, alpha=0.3, iteration_count=100, rng=rng)
    order = (topics @ phi).argmax(1)
    np.testing.assert_allclose(phi.T[order], topics, atol=0.02)
    assert np.abs(theta[:, order] - planted).mean() < 0.03


def test_ctr_topic_weights_equal_scipy_minimize():
    counts, vector = np.array([5.0, 1.0, 0.3]), np.array([-0.4, 0.9, 0.2])
    expected = scipy.optimize.minimize(
        lambda theta: 5 * np.sum((vector - theta) ** 2) - counts @ np.log(theta),
        np.full(3, 1 / 3),
        bounds=[(1e-6, 1)] * 3,
        constraints={"type": "eq", "fun": lambda theta: theta.sum() - 1},
        tol=1e-12,
    ).x
    np.testing.assert_allclose(
        solve_topic_weights(counts[None], vector[None], 10)[0], expected, atol=1e-5
    )


def test_hft_gradient_equals_finite_differences(split):
    settings, rng = hft.Settings(factors=3), np.random.default_rng(0)
    model = Run(settings, prepare_inputs(settings, split), seed=0).model
    point = rng.normal(0, 0.5, model.parameters.shape)
    counts = rng.gamma(5, size=(model.training.items, 3))
    numeric = scipy.optimize.approx_fprime(
        point, lambda x: model.compute_objective(x, counts)[0], 1e-7
    )
    np.testing.assert_allclose(model.compute_objective(point, counts)[1], numeric, atol=1e-3)


def test_hft_finds_the_planted_tastes_that_bias_cannot(tmp_path):
    split = make_split(tmp_path, generate_review_table())
    y_true = read_partition(split, "test", "rating")["rating"].to_numpy()
    runs = [
        train_model(settings, split)
        for settings in (hft.Settings(factors=4, factor_penalty=2), bias.Settings())
    ]
    with_topics, without = (
        compute_mse(y_true, run.predict(run.load_queries("test"))) for run in runs
    )
    assert with_topics < 0.75 * without
