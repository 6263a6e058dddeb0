import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recproof.core.errors import RecproofError
from recproof.data.formats import read_format
from recproof.data.schema import PARTITION, TEST
from recproof.data.settings import Generator
from recproof.data.synthetic import libraries


def read_rows(directory, train, test):
    files = {"train": directory / "train.dat", "test": directory / "test.dat"}
    for path, text in zip(files.values(), (train, test), strict=True):
        path.write_bytes(text.encode())
    table, *_ = read_format("citeulike", files, {})
    return list(zip(*table.select(["user", "item", PARTITION]).to_pydict().values(), strict=True))


def test_count_is_not_an_item_and_zero_count_keeps_user_ids(tmp_path):
    rows = read_rows(tmp_path, "\ufeff2 7 9\r\n1\t7\r\n\r\n", "0\n1 3")
    assert rows == [("0", "7", 0), ("0", "9", 0), ("1", "7", 0), ("1", "3", TEST)]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("0\n3 4 5\n", r"test.dat, line 2: the line starts with the count 3, and has 2 item ids"),
        ("1 4.0\n0\n", r"test.dat, line 1: expected a count and item ids, .* got '4.0'"),
        ("\n1 4\n", r"train.dat has 2 users and .*test.dat has 1"),
    ],
)
def test_invalid_file_raises_error_with_location(tmp_path, test, message):
    with pytest.raises(RecproofError, match=message):
        read_rows(tmp_path, "1 1\n1 2\n", test)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(1, 20), st.integers(1, 60), st.integers(1, 400), st.integers(0, 99))
def test_reader_returns_generated_libraries(user_count, item_count, row_count, seed):
    generator = Generator(
        name="libraries", users=user_count, items=item_count, rows=row_count, seed=seed
    )
    with tempfile.TemporaryDirectory() as name:
        paths = Path(name, "train.dat"), Path(name, "test.dat")
        libraries.write_dataset(generator, "citeulike", *paths)
        actual = read_rows(Path(name), *(path.read_text() for path in paths))
    expected = [
        (str(user), str(item), 0 if index < libraries.TRAINING_ITEM_COUNT else TEST)
        for user, items in enumerate(libraries.generate_libraries(generator))
        for index, item in enumerate(items)
    ]
    assert sorted(actual) == sorted(expected)


def test_generated_libraries_concentrate_in_two_clusters():
    generator = Generator(name="libraries", users=100, items=500, rows=1800)
    fractions = [
        np.sort(np.bincount(np.array(items) // libraries.CLUSTER_SIZE))[-2:].sum() / len(items)
        for items in libraries.generate_libraries(generator)
    ]
    assert np.mean(fractions) > 0.7
