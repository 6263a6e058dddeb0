"""Copies across partitions, and click labels, on a user's data."""

import numpy as np
import pandas as pd
import pytest
from splits import clean_custom_rows

from recproof.core.errors import RecproofError
from recproof.data.labels import compute_rating_labels, read_labels
from recproof.data.sample_splits import make_split
from recproof.data.splitting.storage import UNKNOWN, read_partition
from recproof.evaluation.losses import compute_auc
from recproof.models.registry import get_settings_class
from recproof.testing.runs import train_model


def generate_random_labels(row_count=3000):
    rng = np.random.default_rng(0)
    users, items = np.divmod(rng.choice(100 * 2000, row_count, replace=False), 2000)
    return pd.DataFrame({"user": users, "item": items, "label": rng.integers(2, size=row_count)})


@pytest.mark.parametrize("task", ["click", "next_item"])
@pytest.mark.parametrize("in_order", [True, False])
@pytest.mark.parametrize("has_times", [True, False])
def test_overlapping_files_keep_each_row_in_its_last_partition(task, in_order, has_times):
    rows = generate_random_labels(600)
    rows = rows.assign(time=1_600_000_000 + rows.index) if has_times else rows
    rows = rows.drop(columns="label") if task == "next_item" else rows
    cleaned = clean_custom_rows(task, rows[:520], rows[400:550], rows[500:], in_order=in_order)
    assert sum(cleaned.dropped.values()) == 170
    assert np.bincount(cleaned.table["part"]).tolist() == [400, 100, 100]


def test_overlapping_test_file_gives_auc_of_one_half_on_random_labels(tmp_path):
    rows = generate_random_labels()
    table = clean_custom_rows("click", rows[:2700], test=rows[2400:], in_order=True).table
    run = train_model(get_settings_class("itemmean")(), make_split(tmp_path, table, order="time"))
    actual = compute_auc(read_labels(tmp_path, "test"), run.predict(run.load_queries("test")))
    assert actual == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("changes", "expected_row_count"),
    [
        ({}, 30),
        ({"time": None}, 90),
        ({"text": ""}, 90),
        ({"time": 1_600_000_000 + 86_400 * np.arange(90)}, 90),
        ({"rating": [1, 2, 3] * 30}, 90),
    ],
)
def test_short_text_is_a_copy_if_rating_and_time_are_equal(changes, expected_row_count):
    rows = pd.DataFrame(
        [
            (f"u{user}", f"soap-{variant}", user % 5 + 1, 1_600_000_000 + user, "Nice smell")
            for user in range(30)
            for variant in "abc"
        ],
        columns=["user", "item", "rating", "time", "text"],
    )
    cleaned = clean_custom_rows("rating", rows.assign(**changes).dropna(axis="columns"))
    assert len(cleaned.rows) == expected_row_count


RATINGS = {"varied": [3, 4, 5] * 5, "high": [5] * 15, "low": [1] * 15, "single": [5]}


def build_ratings():
    rows = [
        (user, f"i{index}", rating, 1_600_000_000 + index)
        for user, ratings in RATINGS.items()
        for index, rating in enumerate(ratings)
    ]
    return pd.DataFrame(rows, columns=["user", "item", "rating", "time"])


def find_clicked_ratings(split, table):
    clicks = set()
    for partition in ("train", "validation", "test"):
        rows = table.take(read_partition(split, partition, "row")["row"]).to_pandas()
        clicked = rows[read_labels(split, partition) == 1]
        clicks |= set(zip(clicked["user"], clicked["rating"], strict=True))
    return clicks


def test_user_with_equal_ratings_is_compared_with_the_global_mean(tmp_path):
    table = clean_custom_rows("click", build_ratings()).table
    clicks = find_clicked_ratings(make_split(tmp_path, table, order="last"), table)
    # The 13 training ratings of "varied" have a mean of 3.92.
    assert clicks == {("varied", 4), ("varied", 5), ("high", 5), ("single", 5)}


def test_split_without_a_label_rule_keeps_the_user_mean(tmp_path):
    table = clean_custom_rows("click", build_ratings()).table.replace_schema_metadata()
    clicks = find_clicked_ratings(make_split(tmp_path, table, order="last"), table)
    assert clicks == {("varied", 4), ("varied", 5)}


@pytest.mark.parametrize("label_column", [{}, {"label": lambda rows: rows.index % 2}])
def test_rating_threshold_labels_rows_and_input_histories(tmp_path, label_column):
    rows = build_ratings().assign(**label_column)
    table = clean_custom_rows("click", rows, rating_threshold=5).table
    clicks = find_clicked_ratings(make_split(tmp_path, table, order="last"), table)
    assert clicks == {("varied", 5), ("high", 5), ("single", 5)}
    actual = compute_rating_labels(tmp_path, np.full(3, UNKNOWN), np.array([4, 5, np.nan]))
    np.testing.assert_array_equal(actual, [0, 1, np.nan])


def test_rating_threshold_drops_lower_ratings_in_the_next_item_task_only():
    cleaned = clean_custom_rows("next_item", build_ratings(), rating_threshold=4)
    assert cleaned.dropped == {"not a click": 20}
    assert clean_custom_rows("rating", build_ratings(), rating_threshold=4).dropped == {}


def test_rating_threshold_needs_ratings():
    with pytest.raises(RecproofError, match="needs ratings"):
        clean_custom_rows("click", generate_random_labels(), rating_threshold=4)
