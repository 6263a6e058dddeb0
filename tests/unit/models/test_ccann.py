import numpy as np
import pytest
import textbook
import torch
import torch.nn.functional as F
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from splits import generate_stays_table

from recproof.core.artifacts import RECORD, read_record
from recproof.data.sample_splits import make_split
from recproof.data.splitting.storage import read_ids
from recproof.evaluation.losses import compute_mse
from recproof.models.rating import bias, ccann, fm
from recproof.models.runs import Run
from recproof.pretraining.vectors import load_vectors
from recproof.testing.runs import prepare_inputs, train_model

SMALL = {"size": 20, "learning_rate": 0.005, "entity_epochs": 20, "initial_scale": 0.3}


def compute_rmse(run):
    return (
        compute_mse(run.task.load_y_true(run.split, "test"), run.predict(run.load_queries("test")))
        ** 0.5
    )


@pytest.fixture(scope="module")
def context_split(tmp_path_factory):
    table, _ = generate_stays_table(
        users=150, items=80, rows=6000, context_effect=1.2, taste_effect=0
    )
    return make_split(tmp_path_factory.mktemp("context"), table, cover=True)


@pytest.fixture(scope="module")
def taste_data(tmp_path_factory):
    table, tastes = generate_stays_table(
        users=1500, items=60, rows=4500, context_effect=0, taste_effect=1.8
    )
    return make_split(tmp_path_factory.mktemp("taste"), table, cover=True), tastes


@pytest.mark.slow
def test_where_one_context_interacts_ccann_clearly_beats_models_without_it(context_split):
    ccann_rmse = compute_rmse(train_model(ccann.Settings(**SMALL), context_split))
    baselines = [
        bias.Settings(),
        fm.Settings(learning_rate=0.005),
        ccann.Settings(**SMALL, shuffle_contexts=True),
    ]
    scores = [compute_rmse(train_model(settings, context_split)) for settings in baselines]
    assert ccann_rmse < 0.7 * min(scores)


@pytest.mark.slow
def test_entity2vec_groups_the_planted_user_types(taste_data):
    split, tastes = taste_data
    users = read_ids(split, "user")[1:]
    vectors = load_vectors(prepare_inputs(ccann.Settings(**SMALL), split)["entities"])[
        1 : len(users) + 1
    ]
    groups = KMeans(3, n_init=3, random_state=0).fit_predict(vectors)
    agreement = adjusted_rand_score([tastes[user] for user in users], groups)
    assert agreement > 0.8


@pytest.mark.slow
def test_where_only_the_text_reveals_taste_ccann_beats_its_random_start(taste_data):
    ccann_rmse, random_rmse = (
        compute_rmse(train_model(ccann.Settings(**SMALL, start=start), taste_data[0]))
        for start in ("entity2vec", "random")
    )
    assert ccann_rmse < 0.85 * random_rmse


def test_a_context_values_nearest_words_are_its_planted_ones(taste_data):
    nearest = read_record(
        prepare_inputs(ccann.Settings(**SMALL), taste_data[0])["entities"], RECORD
    )["nearest_words"]
    assert set(nearest["companion"]["family"][:3]) == {"children", "crib", "playground"}
    assert set(nearest["city"]["southbay"][:2]) == {"beach", "lagoon"}


def test_both_starts_have_the_same_scale(taste_data):
    scales = []
    for start in ("entity2vec", "random"):
        settings = ccann.Settings(**SMALL, start=start)
        scales.append(
            Run(settings, prepare_inputs(settings, taste_data[0]), 0)
            .model.get_weights()["vectors.table"]
            .std()
        )
    assert scales[0] == pytest.approx(scales[1], rel=0.02)


def test_the_network_equals_the_papers_equations(context_split):
    run = Run(ccann.Settings(size=5, initial_scale=1, start="random"), {"split": context_split}, 0)
    network, queries = run.model.network, run.load_queries("test")
    torch.nn.init.normal_(network.fm.factors, generator=torch.Generator().manual_seed(0))
    fields, ratings = (
        torch.from_numpy(run.model.get_fields(queries)),
        torch.linspace(1, 5, len(queries)),
    )

    def append_gradients(loss):
        return [
            loss,
            *(g.to_dense() for g in torch.autograd.grad(3 * loss, list(network.parameters()))),
        ]

    plain, alpha = textbook.run_ccann(network, fields)
    expected = append_gradients(F.mse_loss(plain, ratings))
    actual = append_gradients(F.mse_loss(network(fields), ratings))
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-6)
    attention = run.model.compute_evidence(queries)["attention:context:month"]
    np.testing.assert_allclose(attention, alpha[:, 1].detach(), atol=1e-6)
