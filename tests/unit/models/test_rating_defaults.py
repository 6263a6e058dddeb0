"""Rating models under default settings: the unit of the ratings, and the choice of penalties."""

import numpy as np
import pandas as pd
import pytest
from model_cases import create_case

import recproof
from recproof.data.sample_splits import generate_review_table, make_split
from recproof.models.registry import get_settings_class, list_model_modules
from recproof.testing.runs import predict_test_rows

RATING_MODELS = [name for name in list_model_modules() if get_settings_class(name).task == "rating"]


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    """The same rows in stars, and in a unit 1,024 times as large, which scales without rounding."""
    table = generate_review_table(rows=1200, contexts=["weekday"])
    index, ratings = table.schema.get_field_index("rating"), table["rating"].to_numpy()
    return [
        make_split(tmp_path_factory.mktemp("unit"), table.set_column(index, "rating", [values]))
        for values in (ratings, ratings / 1024)
    ]


@pytest.mark.parametrize("model", RATING_MODELS)
def test_predictions_do_not_depend_on_rating_unit(splits, model):
    fields = get_settings_class(model).model_fields
    offline = {"word_vectors": "random", "start": "random", "epochs": 3}
    case = create_case(model, **{name: offline[name] for name in offline.keys() & fields})
    expected, actual = (predict_test_rows(case.train_model(split)) for split in splits)
    np.testing.assert_allclose(1024 * actual, expected, rtol=1e-6)


@pytest.mark.parametrize("model", ["pmf", "mf", "fm"])
def test_default_settings_find_rank_one_effect(model):
    rng = np.random.default_rng(0)
    users, items = np.divmod(rng.choice(100 * 60, 2000, replace=False), 60)
    products = rng.choice([-1, 1], 100)[users] * rng.choice([-1, 1], 60)[items]
    ratings = rng.normal(3 + 0.85 * products, 0.4)
    rows = pd.DataFrame({"user": users, "item": items, "rating": ratings})
    errors = recproof.fit(rows[200:], model).predict(rows[:200]) - ratings[:200]
    # The mean has an RMSE of 0.94, and the noise 0.4.
    assert np.sqrt(np.mean(errors**2)) < 0.5


def test_fit_does_not_search_a_given_penalty():
    rows = generate_review_table(rows=600).select(["user", "item", "rating"]).to_pandas()
    settings = recproof.fit(rows, "pmf", settings={"user_penalty": 777}).run.settings
    assert (settings.user_penalty, settings.item_penalty) == (777, 20)


def test_fm_without_factors_converges_to_ridge_biases(splits):
    case = create_case("fm", factor_penalty=1000, batch_size=2000, validations=1, epochs=1)
    run = case.train_model(splits[0])
    for _ in range(600):
        run.model.train_epoch()
    bias_run = create_case("bias").train_model(splits[0])
    np.testing.assert_allclose(predict_test_rows(run), predict_test_rows(bias_run), atol=0.06)


def test_each_epoch_visits_every_row_once_in_its_parts(splits):
    run = create_case("fm", epochs=1).train_model(splits[0])
    batches, loss = [], run.model.loss
    run.model.loss = lambda rows: batches.append(rows) or loss(rows)
    assert [point["epoch"] for point in run.fit().curve] == [0.25, 0.5, 0.75, 1]
    assert sorted(np.concatenate(batches)) == list(range(len(run.training)))
