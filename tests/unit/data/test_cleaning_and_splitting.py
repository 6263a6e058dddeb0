from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recproof.core.errors import RecproofError
from recproof.data.cleaning.rows import clean_rows, compute_table_checksum
from recproof.data.io.tables import Review, build_review_table
from recproof.data.sample_splits import generate_review_table, make_split, scramble_ratings
from recproof.data.settings import Cleaning
from recproof.data.splitting.partitions import assign_rows
from recproof.data.splitting.settings import Splitting

REVIEWS = st.lists(
    st.builds(
        Review,
        st.sampled_from("abcd"),
        st.sampled_from("wxyz"),
        st.sampled_from([1.0, 5.0, None]),
        st.integers(0, 2),
        st.text("pq", max_size=3),
    ),
    max_size=30,
)
TABLE = generate_review_table(users=60, items=200, rows=600)


def clean_reviews(reviews, core=1):
    return clean_rows(build_review_table(reviews), Cleaning(format="amazon", core=core))


def test_cleaning_counts_dropped_rows_by_reason():
    expected_reviews = [
        Review("a", "y", 2.0, 2, ""),
        Review("a", "x", 4.0, 3, "new"),
        Review("a", "w", 1.0, 4, ""),
    ]
    result = clean_reviews(
        [
            *expected_reviews,
            Review("a", "x", 5.0, 1, "old"),
            Review("a", "z", 4.0, 5, "new"),
            Review("c", "x", 3.0, 1, "Warm showReview(1, 'full');"),
            Review(None, "x", 3.0, 1, ""),
            Review("b", "x", None, 1, ""),
        ]
    )
    assert result.table.to_pylist() == [review._asdict() for review in expected_reviews]
    assert result.dropped == {
        "stub without the review's body": 1,
        "no user": 1,
        "no rating": 1,
        "text that the same user had already posted": 1,
        "older rating of the same item by the same user": 1,
    }
    assert result.count_sizes() == {"rows": 3, "users": 1, "items": 3, "ratings": 3, "words": 1}


@given(REVIEWS, st.integers(1, 3), st.randoms())
def test_cleaning_conserves_rows_and_ignores_input_order(reviews, core, rng):
    result = clean_reviews(reviews, core)
    assert len(result.table) + sum(result.dropped.values()) == len(reviews)
    shuffled = clean_reviews(rng.sample(reviews, len(reviews)), core).table
    assert shuffled == result.table
    assert compute_table_checksum(shuffled, np.arange(len(shuffled))) == result.checksum


@given(REVIEWS, st.integers(2, 3))
def test_core_filter_matches_reference(reviews, core):
    rows = clean_reviews(reviews).table.to_pylist()
    for _ in range(len(rows)):
        counts = Counter(row[side] for row in rows for side in ("user", "item"))
        rows = [row for row in rows if min(counts[row["user"]], counts[row["item"]]) >= core]
    assert clean_reviews(reviews, core).table.to_pylist() == rows


@given(st.integers(0, 1000), st.sampled_from(["random", "time"]))
def test_split_partitions_rows_independently_of_ratings_and_texts(seed, order):
    partitions = assign_rows(TABLE, Splitting(order=order), seed)
    assert sorted(np.concatenate(list(partitions.values()))) == list(range(len(TABLE)))
    assert len(partitions["test"]) / len(TABLE) == pytest.approx(0.1, abs=0.02)
    np.testing.assert_equal(
        assign_rows(scramble_ratings(TABLE), Splitting(order=order), seed), partitions
    )


@given(st.integers(0, 1000))
def test_time_split_holds_out_newest_rows_per_user(seed):
    frame = TABLE.to_pandas()
    for rank, rows in enumerate(assign_rows(TABLE, Splitting(order="time"), seed).values()):
        frame.loc[rows, "partition"] = rank
    assert (
        frame.sort_values(["time", "partition"])
        .groupby("user")
        .partition.is_monotonic_increasing.all()
    )


def test_time_split_includes_users_with_few_rows():
    table = generate_review_table(users=300, items=200, rows=900)
    test_users = table["user"].take(assign_rows(table, Splitting(order="time"), 0)["test"])
    counts = Counter(table["user"].to_pylist())
    assert min(counts[user] for user in test_users.to_pylist()) == 2


def test_subsampling_affects_only_training_rows():
    full, subsampled = (assign_rows(TABLE, Splitting(keep=keep), 0) for keep in (1, 0.5))
    assert list(subsampled["test"]) == list(full["test"])
    assert set(subsampled["train"]) < set(full["train"])
    assert len(subsampled["train"]) / len(full["train"]) == pytest.approx(0.5, abs=0.06)


def test_only_training_ids_are_encoded(tmp_path):
    make_split(tmp_path, TABLE)
    ids = pq.read_table(tmp_path / "item-ids.parquet")["id"].to_pylist()
    train, test = (
        pq.read_table(tmp_path / f"{partition}.parquet") for partition in ("train", "test")
    )
    training_items = set(TABLE["item"].take(train["row"]).to_pylist())
    expected = [
        item if item in training_items else None
        for item in TABLE["item"].take(test["row"]).to_pylist()
    ]
    assert None in expected
    assert [ids[code] for code in test["item"].to_pylist()] == expected


def test_split_rejects_too_few_rows():
    with pytest.raises(RecproofError, match="3 rows are too few"):
        assign_rows(TABLE[:3], Splitting(), 0)


@pytest.mark.parametrize(
    ("text", "times", "expected_row_count"),
    [
        ("Great", [None, None, None], 3),
        ("Great", [1, 2, 3], 3),
        ("Great", [1, 1, 1], 1),
        ("Great", [1, 1, None, None], 3),
        ("A review of at least forty characters...", [None, None, None], 1),
    ],
)
def test_short_text_is_duplicate_only_with_equal_time(text, times, expected_row_count):
    reviews = [Review("u", f"i{index}", 5.0, time, text) for index, time in enumerate(times)]
    settings = Cleaning(format="amazon", min_repeated_text=40)
    assert len(clean_rows(build_review_table(reviews), settings).rows) == expected_row_count
