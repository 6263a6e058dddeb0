"""The next-item task's splits, negatives, contexts and metrics."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recproof.core.errors import RecproofError
from recproof.data.cleaning.rows import clean_rows
from recproof.data.io.tables import build_review_table
from recproof.data.sample_splits import create_journeys_split, make_split
from recproof.data.settings import Cleaning
from recproof.data.splitting.candidates import read_candidates
from recproof.data.splitting.popularity import is_tail
from recproof.data.splitting.storage import read_partition
from recproof.evaluation.ranking_metrics import compute_ranking_metric
from recproof.evaluation.ranks import MISS, rank_targets
from recproof.models.backbones import cut_windows
from recproof.models.next_item.cities.contexts import Contexts
from recproof.models.next_item.sdiv.classes import Labels
from recproof.models.registry import get_settings_class
from recproof.tasks.next_item import Histories
from recproof.tasks.next_item.runtime import TASK as NEXT_ITEM_TASK
from recproof.testing.runs import train_model

USERS = st.lists(st.lists(st.integers(0, 9), min_size=3, max_size=9), min_size=1, max_size=6)


def create_split(directory, users, columns=("time",), **splitting):
    rows = [
        (f"u{u}", str(i), None, t, "")
        for u, sequence in enumerate(users)
        for t, i in enumerate(sequence)
    ]
    table = clean_rows(
        build_review_table(rows), Cleaning(format="events", columns=columns, keep_repeats=True)
    )
    return make_split(Path(directory), table.table, **{"order": "last", "negatives": 4} | splitting)


def list_items(histories, ids=None):
    sequences = [
        histories.items[a:b].tolist() for a, b in zip(histories.start, histories.end, strict=True)
    ]
    return [[int(ids[item]) for item in items] for items in sequences] if ids else sequences


def build_histories(users):
    ends = np.cumsum([len(sequence) for sequence in users])
    return Histories(np.concatenate(users), ends - [len(sequence) for sequence in users], ends)


@given(USERS)
def test_training_counts_and_contexts_hold_no_held_out_event(users):
    with TemporaryDirectory() as directory:
        split = create_split(directory, users)
        training, queries = (
            NEXT_ITEM_TASK.load_training_data(split),
            NEXT_ITEM_TASK.load_queries(split, "test"),
        )
    ids, prefixes = training.catalogue["item"].to_pylist(), [sequence[:-2] for sequence in users]
    assert list_items(training.users, ids) == list_items(training.uncut, ids) == prefixes
    assert list_items(queries.histories, ids) == [sequence[:-1] for sequence in users]
    for item, count in zip(ids[1:], training.popularity[1:], strict=True):
        assert count == sum(sequence.count(int(item)) for sequence in prefixes)
    contexts = Contexts.from_sequences(training, left_length=2, right_length=1, max_count=100)
    center_items = [int(ids[item]) for item in np.arange(len(ids)).repeat(contexts.counts)]
    actual = zip(
        center_items, list_items(contexts.left, ids), list_items(contexts.right, ids), strict=True
    )
    assert sorted(actual) == sorted(
        (item, sequence[max(n - 2, 0) : n], sequence[n + 1 : n + 2])
        for sequence in prefixes
        for n, item in enumerate(sequence)
        if len(sequence) > 1
    )


def test_training_sampler_excludes_items_without_training_rows(tmp_path):
    split = create_split(tmp_path, [[1, 2, 3, 7, 8], [2, 3, 1, 8, 9]])
    run = train_model(get_settings_class("sasrec")(epochs=1, softmax="sampled", negatives=2), split)
    assert len(run.model.network.table) == len([None, 1, 2, 3])


def test_a_new_item_has_contexts_and_no_training_row(tmp_path):
    training = NEXT_ITEM_TASK.load_training_data(
        create_journeys_split(tmp_path, {"new_items": 0.2})
    )
    withheld = np.setdiff1d(training.uncut.items, training.users.items)
    assert withheld.min() >= training.known and not training.popularity[withheld].any()
    assert Contexts.from_sequences(training, 2, 2, 9).counts[withheld].all()


@given(USERS)
def test_negatives_are_distinct_unseen_and_capped_by_pool_size(users):
    with TemporaryDirectory() as directory:
        split = create_split(directory, users)
        training, queries = (
            NEXT_ITEM_TASK.load_training_data(split),
            NEXT_ITEM_TASK.load_queries(split, "test"),
        )
        rows, negatives = queries.histories, queries.negatives.tolist()
    pools = [set(np.flatnonzero(training.popularity)), set(range(1, len(training.catalogue)))]
    for n, by_protocol in enumerate(negatives):
        seen_items = set(rows.items[rows.start[n] : rows.end[n] + 1])
        for sampled_items, pool in zip(by_protocol, pools, strict=True):
            assert set(sampled_items) - {0} <= pool - seen_items
            assert (
                len(set(sampled_items) - {0})
                == np.count_nonzero(sampled_items)
                == min(4, len(pool - seen_items))
            )


def test_the_papers_negatives_are_the_popular_ones(tmp_path):
    split = create_journeys_split(tmp_path, {"negatives": 10})
    popularity = NEXT_ITEM_TASK.load_training_data(split).popularity
    paper, uniform = popularity[read_candidates(split, "test")].mean((0, 2))
    assert uniform < popularity[1:].mean() < paper / 2


def test_a_global_split_trains_on_nothing_later_than_a_held_out_row(tmp_path):
    split = create_split(tmp_path, [range(n) for n in range(1, 30)], order="global")
    times = [
        read_partition(split, p, "time")["time"].to_numpy() for p in ("train", "validation", "test")
    ]
    assert times[0].max() <= times[1].min() <= times[1].max() <= times[2].min()


def test_a_global_split_refuses_data_without_times(tmp_path):
    with pytest.raises(RecproofError, match="global split needs times"):
        create_split(tmp_path, [range(5)], columns=(), order="global")


@given(st.integers(0, 1000))
def test_rank_targets_matches_direct_count(seed):
    rng = np.random.default_rng(seed)
    scores, items = rng.integers(5, size=(1, 30)).astype(np.float32), rng.integers(1, 30, 6)
    unseen = [item for item in range(1, 30) if item not in items]
    negatives = np.array([[unseen[:5], [*unseen[-4:], 0]] * 2], np.int32)
    (actual,) = rank_targets(
        scores.copy(), items, np.array([0]), np.array([5]), items[5:], negatives
    )
    for protocol, others in {"paper": unseen[:5], "uniform": unseen[-4:], "full": unseen}.items():
        gaps = scores[0, others] - scores[0, items[-1]]
        is_hidden = protocol == "full" and items[-1] in items[:-1]
        expected = (MISS, 0) if is_hidden else (sum(gaps > 0), sum(gaps == 0))
        assert (actual[f"{protocol}:above"], actual[f"{protocol}:tied"]) == expected
    candidates = [item for item in range(1, 30) if item not in items[:-1]]
    assert list(actual)[-10:] == sorted(candidates, key=lambda item: -scores[0, item])[:10]


@given(st.integers(0, 1000))
def test_a_full_hit_is_a_target_in_the_top_ten(seed):
    rng = np.random.default_rng(seed)
    scores, items = rng.random((1, 25), np.float32), rng.integers(1, 25, 9)
    negatives = np.zeros((1, 4, 1), np.int32)
    (actual,) = rank_targets(scores, items, np.array([0]), np.array([8]), items[8:], negatives)
    assert (actual["full:above"] < 10) == (items[-1] in list(actual)[-10:])


def test_a_context_hides_its_items_other_occurrences(tmp_path):
    training = NEXT_ITEM_TASK.load_training_data(create_split(tmp_path, [[1, 2, 1, 3, 8, 9]]))
    left, right = Contexts.from_sequences(training, 3, 3, 9).get_sides(np.arange(2))
    assert (list_items(left), list_items(right)) == ([[], [2]], [[2, 3], [3]])


def test_fractional_seconds_order_events(tmp_path):
    rows = [("u", str(item), None, 1e9 + n / 10, "") for n, item in enumerate([5, 4, 5, 3, 2, 1])]
    table = clean_rows(
        build_review_table(rows), Cleaning(format="events", columns=["time"], keep_repeats=True)
    )
    training = NEXT_ITEM_TASK.load_training_data(make_split(tmp_path, table.table, order="last"))
    assert list_items(training.users, training.catalogue["item"].to_pylist()) == [[5, 4, 5, 3]]


def test_metrics_match_reference_values():
    above, tied = np.array([0, 2, 10, 9]), np.array([0, 0, 0, 1])
    assert compute_ranking_metric(above, tied, "hr@10") == pytest.approx([1, 1, 0, 0.5])
    assert compute_ranking_metric(above, tied, "ndcg@10") == pytest.approx(
        [1, 0.5, 0, 0.5 / np.log2(11)]
    )
    assert compute_ranking_metric(above, tied, "mrr") == pytest.approx(
        [1, 1 / 3, 1 / 11, (1 / 10 + 1 / 11) / 2]
    )


def test_constant_scores_give_uniform_hit_rate_and_nan_raises(tmp_path):
    run = train_model(
        get_settings_class("pop")(served_task="next_item"),
        create_journeys_split(tmp_path, {"negatives": 49}),
    )
    queries = run.load_queries("test")
    run.model.counts[:] = 1
    ranks = run.predict(queries)
    unseen = len(run.training.catalogue) - 1 - (queries.histories.end - queries.histories.start)
    for protocol, candidates in {"paper": 50, "uniform": 50, "full": unseen}.items():
        actual = compute_ranking_metric(
            ranks[f"{protocol}:above"], ranks[f"{protocol}:tied"], "hr@10"
        )
        np.testing.assert_allclose(actual, 10 / candidates)
    run.model.counts[3] = np.nan
    with pytest.raises(RecproofError, match="not finite"):
        run.predict(queries)


def test_the_tail_is_a_fraction_of_the_items_with_training_rows():
    assert is_tail(np.array([0, 2, 9, 2, 1, 0]), 0.5).tolist() == [1, 0, 0, 1, 1, 1]


@given(USERS, st.integers(1, 4))
def test_windows_make_each_later_item_a_target_once(users, length):
    histories = build_histories(users)
    windows = cut_windows(histories, length)
    targets = [
        index for a, b in zip(windows.start, windows.end, strict=True) for index in range(a + 1, b)
    ]
    assert sorted(targets) == sorted(set(range(len(histories.items))) - set(histories.start))
    assert (windows.end - windows.start).max() <= length + 1


def test_sdiv_labels_list_the_next_head_item_and_then_the_clusters_passed():
    is_head, classes = np.arange(8) < 3, np.array([0, 1, 2, 9, 9, 8, 8, 7])
    users = build_histories([[7, 1, 3, 5, 4, 2, 7], [6, 1, 2]])
    labels = Labels.from_histories(users, np.arange(10), is_head, classes)
    assert list_items(labels.heads) == [[1, 2], [1, 2]]
    assert labels.lists.tolist() == [[2, 9, 8, -1], [-1, 7, -1, -1], [2, -1, -1, -1], [-1] * 4]


def test_the_counting_baselines_match_reference_scores(tmp_path):
    split = create_split(tmp_path, [[1, 2, 1, 3, 8, 9], [1, 2, 8, 9]])
    history = build_histories([[3, 1]])
    expected = {"pop": [3, 2, 1], "spop": [7, 2, 5], "fomc": [0, 2, 1]}
    for model, scores in expected.items():
        run = train_model(get_settings_class(model)(), split)
        assert run.model.predict(history)[0, 1:4].tolist() == scores
