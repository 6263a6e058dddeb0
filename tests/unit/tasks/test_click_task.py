"""The click task's samples, labels and metrics."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from recproof.core.errors import RecproofError
from recproof.data.cleaning.rows import clean_rows
from recproof.data.io.tables import build_review_table
from recproof.data.labels import read_labels
from recproof.data.sample_splits import make_split
from recproof.data.settings import Cleaning
from recproof.data.splitting.storage import read_catalogue, read_partition
from recproof.evaluation.losses import compute_auc, compute_log_loss
from recproof.evaluation.metrics import compute_grouped_auc
from recproof.tasks.click.runtime import TASK as CLICK_TASK

PARTITIONS = ("train", "validation", "test")


def create_split(directory, events, columns=("rating", "time")):
    cleaning = Cleaning(format="movielens", columns=columns, keep_unrated=True)
    table = clean_rows(build_review_table((*event, "") for event in events), cleaning).table
    return make_split(Path(directory), table, order="time", validation=0.2, test=0.2)


def read_histories(split):
    """Map each (user index, item id) to the ids of the earlier items."""
    ids, actual = read_catalogue(split)["item"].to_pylist(), {}
    for partition in PARTITIONS:
        queries, user_indices = (
            CLICK_TASK.load_queries(split, partition),
            read_partition(split, partition, "owner")["owner"],
        )
        for n, user_index in enumerate(user_indices.to_pylist()):
            earlier = queries.event_item[queries.start[n] : queries.end[n]]
            actual[user_index, ids[queries.item[n]]] = [ids[item] for item in earlier]
    return actual


@given(st.lists(st.lists(st.integers(0, 5), min_size=5, max_size=12), min_size=1, max_size=4))
def test_a_history_is_all_the_earlier_events_of_its_user(times):
    events = [
        (f"u{u}", f"i{i}", 3.0, t)
        for u, user_times in enumerate(times)
        for i, t in enumerate(user_times)
    ]
    with TemporaryDirectory() as directory:
        actual = read_histories(create_split(directory, events))
    for user, user_times in enumerate(times):
        order = sorted(
            (f"i{i}" for i in range(len(user_times))), key=lambda i: len(actual[user, i])
        )
        assert [user_times[int(item[1:])] for item in order] == sorted(user_times)
        assert [actual[user, item] for item in order] == [order[:n] for n in range(len(user_times))]


@pytest.mark.parametrize("columns", [("rating", "time"), ("rating",)])
def test_ties_are_ordered_by_neither_the_file_nor_the_ratings_nor_the_ids(tmp_path, columns):
    events = [("u", f"i{n:02}", float(n % 5 + 1), 7) for n in range(30)]
    reversed_events = [(user, item, 6 - rating, time) for user, item, rating, time in events[::-1]]
    actual = read_histories(create_split(tmp_path / "a", events, columns))
    assert actual == read_histories(create_split(tmp_path / "b", reversed_events, columns))
    longest = max(actual.values(), key=len)
    assert longest != sorted(longest)


def test_the_threshold_is_the_mean_of_the_users_training_ratings(tmp_path):
    ratings = [1.0, 2.0, 3.0, None, 2.0, 2.0, 2.5, None, 2.0, 5.0]
    split = create_split(tmp_path, [("u", f"i{n}", rating, n) for n, rating in enumerate(ratings)])
    labels = np.concatenate([read_labels(split, partition) for partition in PARTITIONS])
    np.testing.assert_array_equal(labels, [0, 0, 1, np.nan, 0, 0, 1, np.nan, 0, 1])
    training = CLICK_TASK.load_training_data(split)
    assert (len(training), len(training.queries.event_item)) == (5, 6)


def test_load_training_data_rejects_single_label(tmp_path):
    split = create_split(tmp_path, [("u", f"i{n}", 4.0, n) for n in range(10)])
    with pytest.raises(RecproofError, match="train rows need both labels"):
        CLICK_TASK.load_training_data(split)


@given(st.integers(0, 1000))
def test_metrics_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y_true, groups = rng.integers(2, size=60).astype(float), rng.integers(12, size=60)
    predicted = rng.integers(1, 8, 60) / 8
    assert compute_auc(y_true, predicted) == pytest.approx(sklearn.roc_auc_score(y_true, predicted))
    assert compute_log_loss(y_true, predicted) == pytest.approx(sklearn.log_loss(y_true, predicted))
    group_masks = [groups == g for g in range(12) if len(set(y_true[groups == g])) == 2]
    group_aucs = [sklearn.roc_auc_score(y_true[rows], predicted[rows]) for rows in group_masks]
    assert compute_grouped_auc(y_true, predicted, groups) == pytest.approx(np.mean(group_aucs))
