import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from ratings import generate_films, generate_ratings, run_cli

import recproof
from recproof.core.artifacts import read_inputs, read_record
from recproof.evaluation.settings import Score
from recproof.models.rating.factor_model import MAX_NUMPY_PAIRS

RATINGS = generate_ratings()


@pytest.fixture(scope="module")
def rating_model():
    return recproof.fit(RATINGS, "bias", items=generate_films(), attributes="genres,year")


@pytest.fixture(scope="module")
def sequence_model():
    return recproof.fit(RATINGS, "fomc", items=generate_films())


def list_items(model, *arguments, **options):
    return model.recommend(*arguments, **options)["item"].tolist()


def test_item_that_most_users_bought_last_is_first():
    rows = [
        (f"u{user}", f"i{(user + step) % 32}", 1_600_000_000 + 86_400 * step)
        for user in range(60)
        for step in range(9)
    ]
    rows += [(f"u{user}", "new", 1_700_000_000) for user in range(50)]
    model = recproof.fit(pd.DataFrame(rows, columns=["user", "item", "time"]), "pop")
    lists = model.recommend("u55")
    assert lists.loc[0, ["item", "score", "basis"]].tolist() == ["new", 50, "model"]


def test_refit_trains_on_all_rows_for_the_best_epoch_count():
    model = recproof.fit(RATINGS, "pmf", settings={"epochs": 4, "factors": 3})
    selected = read_record(read_inputs(model.directory)["selected"])
    assert len(model.run.training) == len(RATINGS)
    assert read_record(model.directory)["settings"] == selected["settings"]
    expected = type(model.run)(model.run.settings, read_inputs(model.directory), seed=0)
    for _ in range(selected["best_epoch"]):
        expected.model.train_epoch()
    queries = model.run.training.queries
    assert model.run.predict(queries) == pytest.approx(expected.predict(queries))


def test_rating_model_does_not_list_an_obscure_item_first():
    rare_rows = RATINGS[::15][:8].assign(movieId="rare", rating=5.0)
    noise_rows = RATINGS.assign(rating=RATINGS["rating"].clip(upper=4))
    model = recproof.fit(pd.concat([noise_rows, rare_rows]), "bias")
    assert list_items(model, "u30", k=1, rank_by="model") == ["rare"]
    lists = model.recommend("u30", k=1)
    assert lists["item"][0] != "rare"
    assert lists["basis"][0] == "list model"
    assert lists["prediction"][0] == pytest.approx(model.predict(lists[["user", "item"]])[0])


def test_filters_keep_the_order_of_the_full_list(rating_model):
    full_list = list_items(rating_model, "u1", k=40)
    assert list_items(rating_model, "u1", k=3, exclude=full_list[0]) == full_list[1:4]
    candidates = [full_list[5], "missing", full_list[2]]
    assert list_items(rating_model, "u1", candidates=candidates) == [full_list[2], full_list[5]]
    assert list_items(rating_model, "u1", candidates=[]) == []
    expected = [item for item in full_list if int(item[1:]) % 2 == 0]
    assert list_items(rating_model, "u1", k=40, where={"genres": "comedy"}) == expected
    year = 1980 + int(full_list[3][1:])
    assert list_items(rating_model, "u1", where={"year": year}) == [full_list[3]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": {"genre": "Action"}}, "Did you mean 'genres'"),
        ({"where": {"genres": "Acton"}}, "Did you mean 'action'"),
        ({"where": {"year": "new"}}, "expected numbers"),
        ({"history": ["i1"], "session": ["i2"]}, "not both"),
        ({"rank_by": "score"}, "rank_by must be one of"),
    ],
)
def test_invalid_option_is_rejected(rating_model, options, message):
    with pytest.raises(recproof.RecproofError, match=message):
        rating_model.recommend("u1", **options)


def test_session_follows_the_stored_history(sequence_model, caplog):
    stored_items = RATINGS["movieId"][RATINGS["userId"] == "u1"].tolist()
    actual = sequence_model.recommend("u1", session=["i3", "missing"])
    assert actual["item"].tolist() == list_items(sequence_model, history=[*stored_items, "i3"])
    assert actual["item"].tolist() != list_items(sequence_model, "u1")
    assert actual.attrs["unknown_items"] == ["missing"]
    assert "session: skipped 1 unknown item(s): 'missing'" in caplog.text


def test_repeats_follow_the_split_unless_overridden():
    model = recproof.fit(
        pd.concat([RATINGS, RATINGS.assign(timestamp=RATINGS["timestamp"] + 10**8)]), "pop"
    )
    stored_items = set(RATINGS["movieId"][RATINGS["userId"] == "u1"])
    assert stored_items <= set(list_items(model, "u1", k=40))
    assert stored_items.isdisjoint(list_items(model, "u1", k=40, repeat_items="exclude"))


def test_similar_items_fall_back_to_cooccurrence(sequence_model):
    actual = sequence_model.find_similar_items("i20", k=4, exclude="i19")
    assert set(actual["basis"]) == {"co-occurrence"}
    assert all(0 < abs(int(item[1:]) - 20) < 8 and item != "i19" for item in actual["item"])


def test_predict_marks_unknown_ids(rating_model, caplog):
    rows = pd.DataFrame({"user": ["u1", "x", "u1"], "item": ["i1", "i1", "x"]}, index=[7, 8, 9])
    actual = rating_model.predict(rows, details=True)
    assert actual["prediction"].tolist() == rating_model.predict(rows).tolist()
    assert actual.index[~actual["is_known_user"]].tolist() == [8]
    assert actual.index[~actual["is_known_item"]].tolist() == [9]
    assert "1 have an unknown user and 1 an unknown item" in caplog.text


def test_loaded_model_outlives_its_directory(rating_model, sequence_model, tmp_path):
    rating_model.save(tmp_path / "model")
    loaded_model = recproof.load(tmp_path / "model")
    sequence_model.save(tmp_path / "model")
    shutil.rmtree(tmp_path / "model")
    loaded_model.save(tmp_path / "copy")
    shutil.rmtree(loaded_model.directory.parents[4])
    users = [f"u{index}" for index in range(20)]
    with ThreadPoolExecutor(4) as pool:
        actual = list(pool.map(lambda user: loaded_model.recommend(user, session=["i1"]), users))
    for user, lists in zip(users, actual, strict=True):
        assert lists.equals(rating_model.recommend(user, session=["i1"]))
    assert recproof.load(tmp_path / "copy").recommend().equals(rating_model.recommend())


def test_command_line_passes_filters_and_sessions(rating_model, tmp_path):
    rating_model.save(tmp_path / "model")
    excluded = list_items(rating_model, "u1", k=2)
    (tmp_path / "sold-out.txt").write_text("\n".join(excluded))
    options = ["--exclude", f"@{tmp_path}/sold-out.txt", "--where", "genres=Action", "-k", 3]
    output = run_cli("recommend", tmp_path / "model", "--user", "u1", "--session", "i5", *options)
    expected = list_items(
        rating_model, "u1", k=3, session=["i5"], exclude=excluded, where={"genres": "Action"}
    )
    assert [line.split()[1] for line in output.splitlines()[-3:]] == expected
    output = run_cli("recommend", tmp_path / "model", "--similar-to", "i5", "-k", 1)
    assert output.splitlines()[-1].split()[1] == rating_model.find_similar_items("i5")["item"][0]


def test_single_user_list_equals_its_rows_in_a_batch():
    model = recproof.fit(RATINGS, "itemknn")
    expected = model.recommend(["u30", "u31"]).query("user == 'u30'")
    pd.testing.assert_frame_equal(model.recommend("u30"), expected)


def test_fit_selects_the_highest_validation_ndcg_at_10(monkeypatch):
    def compute_scores(split, partition, run_directory):
        is_pop = run_directory.parent.name == "pop"
        yield Score("all", "ndcg@20", float(not is_pop), 1, "full"), None
        yield Score("all", "ndcg@10", float(is_pop), 1, "full"), None

    monkeypatch.setattr("recproof.tasks.top_n.evaluation.compute_scores", compute_scores)
    monkeypatch.setattr(
        "recproof.serving.fitting.list_default_models", lambda *_: ["rp3beta", "pop"]
    )
    assert recproof.fit(RATINGS).name == "POP"


def test_few_factor_predictions_equal_those_of_the_kernel():
    model = recproof.fit(RATINGS, "pmf", settings={"epochs": 2})
    rows = RATINGS.sample(MAX_NUMPY_PAIRS + 1, replace=True, random_state=0)
    assert model.predict(rows[:5]) == pytest.approx(model.predict(rows)[:5], rel=1e-12)
