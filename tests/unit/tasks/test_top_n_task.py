"""The top-n task on custom data: queries, weights, thresholds, repeats and prediction files."""

import numpy as np
import pandas as pd
import pytest
from in_process_workflow import patch_workflow
from ratings import run_cli
from splits import clean_custom_rows

from recproof.core.errors import RecproofError
from recproof.data.custom.settings import Layout
from recproof.data.sample_splits import make_split
from recproof.data.splitting.repeats import read_repeat_rule
from recproof.data.splitting.storage import read_catalogue, read_ids, read_partition
from recproof.evaluation.list_metrics import compute_list_metric
from recproof.evaluation.predictions import write_predictions
from recproof.models.registry import get_settings_class
from recproof.models.runs import Run
from recproof.planning.rows import resolve_model
from recproof.tasks.base import ImportedPredictions
from recproof.tasks.registry import get_task_spec
from recproof.tasks.top_n.evaluation import compute_scores
from recproof.tasks.top_n.runtime import TASK
from recproof.testing.runs import predict_test_rows, train_model


def generate_orders(is_repeating, user_count=30):
    """Each user has 12 orders: of three personal items, or of 12 distinct items."""
    rng, rows = np.random.default_rng(0), []
    for user in range(user_count):
        items = rng.choice(60, 12, replace=False)
        items = rng.choice(items[:3], 12) if is_repeating else items
        rows += [
            (f"u{user}", f"p{item}", 1_700_000_000 + 86400 * n) for n, item in enumerate(items)
        ]
    return pd.DataFrame(rows, columns=["user", "item", "timestamp"])


def create_split(directory, rows, task="top_n", splitting=(), **options):
    table = clean_custom_rows(task, rows, **options).table
    return make_split(directory, table, **dict(get_task_spec(task).default_split) | dict(splitting))


def create_file_split(directory, repeats, **options):
    """The user `a` buys x twice, dislikes y, and has the test items x, w, w and the disliked v."""
    columns = ["user", "item", "time", "rating", "quantity"]
    other_rows = [(f"u{n}", "vwxyz"[n % 5], 1, 5, 1) for n in range(20)]
    frames = {
        "rows": [("a", "x", 1, 5, 2), ("a", "y", 2, 1, 1), ("a", "x", 3, 5, 3), *other_rows],
        "validation": [("a", "z", 4, 4, 1)],
        "test": [("a", item, 5 + n, 1 if item == "v" else 5, 1) for n, item in enumerate("xwwv")],
    }
    frames = {name: pd.DataFrame(rows, columns=columns) for name, rows in frames.items()}
    options = {"repeats": "last", "weight": "quantity"} | options
    return create_split(directory, splitting={"repeats": repeats}, **frames, **options)


def get_item_ids(split, indices):
    return "".join(read_catalogue(split)["item"].take(indices).to_pylist())


@pytest.mark.parametrize(("repeats", "hidden"), [("include", "y"), ("exclude", "xyxz")])
def test_queries_hold_validation_rows_and_hide_low_ratings(tmp_path, repeats, hidden):
    split = create_file_split(tmp_path, repeats, rating_threshold=4)
    queries = TASK.load_queries(split, "test")
    assert get_item_ids(split, queries.histories.items) == "xxz"
    assert queries.histories.weights.tolist() == [2, 3, 1]
    assert queries.histories.ages.tolist() == [2, 1, 0]
    assert get_item_ids(split, queries.hidden_items.values) == hidden
    assert get_item_ids(split, queries.row_items[queries.target_rows.values]) == "xww"
    assert get_item_ids(split, TASK.load_queries(split, "validation").histories.items) == "xx"


def test_every_rating_counts_without_a_threshold(tmp_path):
    split = create_file_split(tmp_path, "exclude")
    queries = TASK.load_queries(split, "test")
    assert get_item_ids(split, queries.histories.items) == "xyxz"
    assert get_item_ids(split, queries.row_items[queries.target_rows.values]) == "xwwv"


@pytest.mark.parametrize(("repeats", "expected"), [("include", 1), ("exclude", 0.5)])
def test_recall_divides_by_distinct_targets(tmp_path, repeats, expected):
    run = train_model(
        get_settings_class("pop")(), create_file_split(tmp_path, repeats, rating_threshold=4)
    )
    ranks = run.load_queries("test").collect_ranks(predict_test_rows(run))
    assert compute_list_metric(ranks, "recall@300").tolist() == [expected]


def test_threshold_above_every_held_out_rating_is_an_error(tmp_path):
    split = create_file_split(tmp_path, "exclude", rating_threshold=5)
    with pytest.raises(RecproofError, match="no validation row has a rating of rating_threshold"):
        TASK.load_queries(split, "validation")


@pytest.mark.parametrize("order", ["random", "time", "last", "global"])
def test_training_rows_and_histories_match_the_partitions(tmp_path, order):
    split = create_split(tmp_path, generate_orders(False), splitting={"order": order})
    train, validation = (
        read_partition(split, name, "user", "entry").to_pandas() for name in ("train", "validation")
    )
    training, histories = TASK.load_training_data(split), TASK.load_queries(split, "test").histories
    assert len(training.users) == len(read_ids(split, "user"))
    for users, rows in [(training.users, train), (histories, pd.concat([train, validation]))]:
        for user, items in zip(users.user, np.split(users.items, users.offsets[1:-1]), strict=True):
            assert sorted(items) == sorted(rows["entry"][rows["user"] == user])


def test_influences_give_the_variance_of_the_user_mean(tmp_path):
    split = create_split(tmp_path / "split", generate_orders(False), splitting={"test": 0.3})
    run = train_model(get_settings_class("pop")(), split)
    ranks = predict_test_rows(run)
    write_predictions(tmp_path, "test", read_partition(split, "test", "row")["row"], ranks, {})
    scores = {s.metric: (s, i) for s, i in compute_scores(split, "test", tmp_path, "map@7")}
    values = compute_list_metric(run.load_queries("test").collect_ranks(ranks), "map@7")
    score, influence = scores["map@7"]
    assert (score.value, score.rows) == (pytest.approx(values.mean()), 30)
    assert (influence**2).sum() == pytest.approx(values.var() / 30)
    listed_items = {item for record in ranks.tolist() for item in record[2:]}
    assert scores["coverage@10"][0].value == len(listed_items) / (len(read_catalogue(split)) - 1)


def test_nan_score_is_an_error(tmp_path):
    run = Run(get_settings_class("pop")(), {"split": create_file_split(tmp_path, "auto")}, 0)
    run.model.counts[1] = np.nan
    with pytest.raises(RecproofError, match="not finite"):
        predict_test_rows(run)


@pytest.mark.parametrize("is_repeating", [True, False])
def test_repeats_are_included_where_users_return(tmp_path, is_repeating):
    rule = read_repeat_rule(create_split(tmp_path, generate_orders(is_repeating)))
    assert rule.includes_repeats == is_repeating
    assert rule.rate > 0.7 if is_repeating else rule.rate == 0


def test_repeat_rate_reads_only_training_rows(tmp_path):
    # Of the user's two training rows after the first, one is a repeat.
    assert read_repeat_rule(create_file_split(tmp_path, "auto")).rate == 0.5


@pytest.mark.parametrize("repeats", ["auto", "exclude"])
def test_spop_scores_repeat_purchases_unless_they_are_excluded(tmp_path, repeats):
    split = create_split(tmp_path, generate_orders(True), "next_item", {"repeats": repeats})
    ranks = predict_test_rows(train_model(get_settings_class("spop")(), split))
    hit_rate = (ranks["full:above"] + ranks["full:tied"] < 3).mean()
    assert hit_rate > 0.9 if repeats == "auto" else hit_rate < 0.1


def test_list_model_gets_the_next_item_histories(tmp_path):
    split = create_split(tmp_path, generate_orders(True), "next_item")
    list_run = Run(get_settings_class("pop")(served_task="next_item"), {"split": split}, 0)
    sequence_run = train_model(get_settings_class("spop")(), split)
    counts = sequence_run.model.counts
    list_run.model.predict = lambda users: (
        users.to_matrix(len(counts)).toarray() * (counts.max() + 1) + counts
    )
    np.testing.assert_array_equal(predict_test_rows(list_run), predict_test_rows(sequence_run))


def test_weights_multiply_and_duplicates_sum():
    rows = [("a", "x", "view", 1), ("a", "x", "Purchase", 2), ("a", "y", "view", None)]
    rows += [("a", "z", "purchase", -1), ("b", "x", "remove", 1), ("b", "y", "purchase", 1)]
    frame = pd.DataFrame(rows, columns=["user", "item", "event", "quantity"])
    cleaned = clean_custom_rows("top_n", frame, events="purchase=5,view", weight="quantity")
    actual = cleaned.table.select(["user", "item", "weight"]).to_pandas().to_numpy().tolist()
    assert actual == [["a", "x", 11], ["a", "y", 1], ["b", "y", 5]]
    assert cleaned.dropped["weight is 0 or negative"] == 1
    assert not len(cleaned.get_dropped_pairs())


@pytest.mark.parametrize("events", ["view=0", "view=-1", "view=nan", "view=x", "all=2", "a=1,A=2"])
def test_invalid_event_weight_is_rejected(events):
    with pytest.raises(ValueError, match="weight"):
        Layout(events=events)


@pytest.mark.slow
def test_pairs_file_is_compared_with_a_prediction_file(tmp_path, monkeypatch):
    patch_workflow(monkeypatch)
    monkeypatch.chdir(tmp_path)
    generate_orders(False)[["user", "item"]].to_csv("pairs.csv", index=False)
    command = "compare pairs.csv --task top-n --models pop --seeds 1 --out lab".split()
    assert "0.0% of the training rows" in run_cli(*command)
    run_cli("export", "lab", "--out", "splits")
    test_rows, users = (
        pd.read_csv("splits/seed-0/test.csv"),
        pd.read_parquet("splits/seed-0/users.parquet"),
    )
    lines = users.merge(test_rows[["user", "item"]]).assign(prediction=1)
    lines.to_csv("oracle.csv", index=False)
    assert len(users) < len(test_rows)
    run_cli(*command, "--predictions", "Oracle=oracle.csv")
    scores = pd.read_csv("lab/results/own/top-n/record/scores.csv")
    recalls = scores[scores["metric"] == "recall@10"].set_index("model")["value"]
    assert recalls["POP"] < recalls["Oracle"] == 1


def test_prediction_file_can_repeat_but_not_contradict_a_users_line(tmp_path):
    def reject_values(mask, message):
        if mask.any():
            raise RecproofError(message)

    def import_values(values):
        lines = np.array([0, 1]), np.array(values), np.array([item, item])
        return TASK.import_predictions(split, ImportedPredictions(*lines, reject_values))

    split = create_file_split(tmp_path, "include")
    item = read_partition(split, "test", "entry")["entry"][1].as_py()
    assert import_values([2.0, 2.0])["full:above"].tolist() == [1, 0, 0, 1]
    with pytest.raises(RecproofError, match="differs from an earlier line"):
        import_values([2.0, 3.0])


def test_served_task_is_in_the_settings_of_a_job():
    for task in ("top_n", "next_item"):
        settings = resolve_model("pop", {}, "models", task=task).settings
        assert settings.task == settings.model_dump()["served_task"] == task
