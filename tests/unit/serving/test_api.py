import numpy as np
import pandas as pd
import pytest
from ratings import add_texts, generate_films, generate_ratings, run_cli

import recproof
from recproof.core.artifacts import read_record, write_record
from recproof.data.custom.interactions import read_interactions
from recproof.data.custom.settings import Layout
from recproof.data.splitting.partitions import assign_rows
from recproof.data.splitting.settings import Splitting
from recproof.data.splitting.storage import read_partition

ROWS = add_texts(generate_ratings()).rename(columns={"userId": "who"})
SHORT_TRAINING = {"epochs": 2}
CASES = {
    "pmf": {"user_penalty": 1, "item_penalty": 1},
    "ccann": SHORT_TRAINING | {"size": 8},
    "deepconn": SHORT_TRAINING | {"word_size": 8, "kernels": 8, "factors": 4},
    "pmn": {"learning_rate": 0.02, "initial_scale": 0.3, "batch_size": 64},
    "dkn": SHORT_TRAINING | {"word_size": 8, "entity_size": 8, "filters": 4},
    "fomc": {},
    "cities": SHORT_TRAINING | {"backbone": "gru4rec"},
}


@pytest.fixture(scope="module")
def trained():
    class Models(dict):
        def __missing__(self, name):
            graph = pd.DataFrame(
                {
                    "head": generate_films()["movieId"],
                    "relation": "is",
                    "tail": generate_films()["genres"],
                }
            )
            options = {
                "items": generate_films(),
                "triples": graph,
                "user": "who",
                "context": "company,month",
            }
            self[name] = recproof.fit(ROWS, name, settings=CASES[name], **options)
            return self[name]

    return Models()


@pytest.mark.parametrize("name", CASES)
def test_recommend_returns_best_unseen_items_before_and_after_save(trained, name, tmp_path):
    model, context = trained[name], {"company": "Family", "month": "may"}
    lists = model.recommend(["u1", "u2"], k=3, context=context, rank_by="model")
    for user, user_list in lists.groupby("user"):
        unseen = generate_films()[
            ~generate_films()["movieId"].isin(ROWS["movieId"][ROWS["who"] == user])
        ]
        scores = model.predict(unseen.assign(who=user, timestamp="2021-05-02", company="family"))
        assert user_list["score"].tolist() == pytest.approx(sorted(scores)[::-1][:3], abs=1e-4)
        assert set(zip(user_list["item"], user_list["title"], strict=True)) <= set(
            unseen.iloc[:, :2].itertuples(False)
        )
    model.save(tmp_path / "a")
    (tmp_path / "a").rename(tmp_path / "moved")
    loaded_model = recproof.load(tmp_path / "moved")
    assert loaded_model.recommend(["u1", "u2"], k=3, context=context, rank_by="model").equals(lists)
    assert loaded_model.recommend(k=3).equals(model.recommend(k=3))
    assert loaded_model.predict(ROWS[:5]) == pytest.approx(model.predict(ROWS[:5]))


@pytest.mark.parametrize("name", ["pmf", "pmn"])
def test_known_and_new_users_get_their_planted_preference(trained, name):
    def compute_odd_fraction(lists):
        return lists["item"].str[1:].astype(int).mod(2).groupby(lists["user"]).mean()

    fractions = compute_odd_fraction(trained[name].recommend(k=5, rank_by="model"))
    assert (fractions.round() == fractions.index.str[1:].astype(int) % 2).mean() > 0.9
    for parity in (0, 1):
        history = {f"i{n}": 4.5 if n % 2 == parity else 2 for n in range(10)}
        lists = trained[name].recommend(k=5, history=history, rank_by="model")
        assert compute_odd_fraction(lists).round().item() == parity
        assert set(lists["basis"]) == {"similar users" if name == "pmf" else "model"}


def test_a_sequence_model_reads_a_historys_order(trained):
    assert set(trained["fomc"].recommend(history=["i30", "i3"], k=2)["item"]) == {"i4", "i5"}


def test_an_unknown_user_gets_a_labelled_popularity_list(trained, tmp_path):
    lists = trained["pmf"].recommend("nobody", k=3, rank_by="model")
    assert set(lists["basis"]) == {"popularity"}
    assert lists["score"].tolist() == ROWS["movieId"].value_counts()[:3].tolist()
    trained["pmf"].save(tmp_path)
    assert "most popular" in run_cli("recommend", tmp_path, "--user", "nobody")


def test_context_changes_scores_and_unknown_value_raises(trained):
    alone, family = (
        trained["ccann"].recommend("u1", context={"company": c}) for c in ("alone", "family")
    )
    assert not alone.equals(family)
    assert set(alone["basis"]) == {"reranked list model"}
    assert alone["prediction"].is_monotonic_decreasing
    assert alone["rank"].tolist() == list(range(1, 11))
    with pytest.raises(recproof.RecproofError, match="Did you mean 'family'"):
        trained["ccann"].recommend("u1", context={"company": "famly"})


@pytest.mark.parametrize(
    ("name", "text"), [("ccann", "company = "), ("pmn", "Film"), ("dkn", "Film")]
)
def test_attention_weights_sum_to_one(trained, name, text):
    _, *weights = (
        trained[name]
        .explain("u1", "i3", history=None if name == "ccann" else ["i1", "i2"])
        .to_numpy()
    )
    assert sum(weight for *_, weight in weights) == pytest.approx(1, abs=2e-3)
    assert len(weights) == 2
    assert any(text in evidence for _, evidence, _ in weights)


def test_explain_returns_phrases_from_reviews(trained):
    actual = trained["deepconn"].explain("u1", "i3")
    assert actual["weight"][0] == pytest.approx(
        trained["deepconn"].predict(
            pd.DataFrame({"who": ["u1"], "item": ["i3"], "company": "alone", "time": 1.6e9})
        )[0]
    )
    assert actual["kind"].nunique() == 3
    words = {word for text in ROWS["review"] for word in text.replace(",", "").split()}
    assert all(set(phrase.split()) <= words for phrase in actual["evidence"][1:])


def test_cities_shows_a_tail_items_contexts(trained):
    rare = ROWS["movieId"].value_counts().index[-1]
    contexts = trained["cities"].explain("u1", rare)["evidence"][1:]
    before = {f"(i{(int(rare[1:]) - step) % 40}) > [this item]" for step in (1, 2)}
    assert len(contexts) and all(text.endswith(tuple(before)) for text in contexts)


def test_invalid_calls_raise_descriptive_errors(trained, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for call, message in [
        (lambda: trained["pmf"].explain("u1", "i1"), "PMF has no evidence"),
        (lambda: trained["pmn"].explain("u1", "i99"), "no item 'i99'"),
        (lambda: trained["pmn"].explain("x", "i1"), "no user 'x'"),
        (lambda: trained["pmf"].save(tmp_path), "notes.txt would be overwritten"),
        (lambda: recproof.load(tmp_path), "holds no trained model"),
        (lambda: recproof.fit(generate_ratings(), "deepconn"), "DeepCoNN needs review texts"),
        (
            lambda: recproof.fit(generate_ratings(), "pmf", settings={"factor": 2}),
            "Did you mean 'factors'",
        ),
    ]:
        with pytest.raises(recproof.RecproofError, match=message):
            call()


def test_load_rejects_newer_format(trained, tmp_path):
    trained["pmf"].save(tmp_path)
    write_record(tmp_path / "model.json", read_record(tmp_path, "model.json") | {"format": 99})
    with pytest.raises(recproof.RecproofError, match="Upgrade recproof"):
        recproof.load(tmp_path)


@pytest.mark.parametrize("order", ["random", "time", "last", "global"])
@pytest.mark.parametrize("has_validation", [True, False])
def test_assign_rows_preserves_input_partitions(order, has_validation):
    rows = generate_ratings().sample(frac=1, random_state=0)
    partitions = {"file": rows[:700], "validation": rows[700:800], "test": rows[800:]}
    if not has_validation:
        partitions = {"file": rows[:800], "test": rows[800:]}
    actual = assign_rows(read_interactions(partitions, Layout())[0], Splitting(order=order), seed=1)
    assert sorted(actual["test"]) == list(range(800, 900))
    assert len(actual["validation"]) == (100 if has_validation else 80)
    assert (actual["validation"].min() == 700) == has_validation


def test_history_excludes_clicks_with_equal_timestamp():
    log = generate_ratings().assign(
        clicked=lambda f: f.pop("rating") > 3, timestamp=np.arange(900) // 5
    )
    queries = recproof.fit(
        log.drop(columns="rating", errors="ignore"), "itemmean"
    ).run.training.queries
    assert set((queries.end - queries.start) % 5) == {0}


def test_recommend_excludes_items_of_dropped_rows():
    rows = generate_ratings().assign(label=lambda frame: frame["rating"] > 3).drop(columns="rating")
    rows["userId"] = rows["userId"].str[1:].astype(float)
    model = recproof.fit(rows, "pop")
    lists = model.recommend(rows["userId"].unique())
    lists = pd.concat([lists, model.recommend(1, history=["i0"])])
    seen_pairs = set(zip(rows["userId"].astype(int).astype(str), rows["movieId"], strict=True))
    assert set(lists["basis"]) == {"model"}
    assert not seen_pairs & set(zip(lists["user"], lists["item"], strict=True))


def test_fit_excludes_training_rows_that_occur_in_test_file(tmp_path):
    rows = generate_ratings().assign(label=lambda frame: frame["rating"] > 3)
    rows.to_csv(tmp_path / "all.csv", index=False)
    rows[::5].to_csv(tmp_path / "test.csv", index=False)
    arguments = {"rows": tmp_path / "all.csv", "model": "itemmean", "test": tmp_path / "test.csv"}
    model = recproof.fit(**arguments)
    sizes = [
        len(read_partition(model.run.split, partition, "row"))
        for partition in ("train", "validation")
    ]
    assert sum(sizes) == len(rows) - len(rows[::5])
    model = recproof.fit(**arguments, in_order=True)
    sizes = [
        len(read_partition(model.run.split, partition, "row"))
        for partition in ("train", "validation")
    ]
    assert sum(sizes) == len(rows) - len(rows[::5])


def test_recommend_accepts_id_as_file_spells_it(tmp_path):
    rows = generate_ratings().assign(userId=lambda frame: frame["userId"].str[1:] + ".0")
    rows.to_csv(tmp_path / "ratings.csv", index=False)
    model = recproof.fit(tmp_path / "ratings.csv", "bias")
    actual, expected = (model.recommend(user).drop(columns="user") for user in ("1.0", "1"))
    assert actual.equals(expected)
    assert set(actual["basis"]) == {"list model"}
