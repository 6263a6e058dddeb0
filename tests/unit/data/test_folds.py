import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recproof.data.splitting.partitions import assign_rows, count_reserved_rows
from recproof.data.splitting.settings import Splitting


def create_table(row_count, seed=0):
    users, items = np.random.default_rng(seed).integers(row_count // 8, size=(2, row_count))
    return pa.table({"user": users, "item": items})


@given(st.integers(60, 400), st.integers(0, 99), st.booleans())
def test_nine_folds_test_each_other_row_once(row_count, data_seed, cover):
    table = create_table(row_count, data_seed)
    folds = [assign_rows(table, Splitting(folds=True, cover=cover), seed) for seed in range(9)]
    tested = np.concatenate([fold["test"] for fold in folds]).tolist()
    (validation,) = {tuple(fold["validation"]) for fold in folds}
    reserved_count = count_reserved_rows(table) if cover else 0
    assert (
        len({*tested, *validation}) == len(tested) + len(validation) == row_count - reserved_count
    )
    for fold in folds:
        assert sorted(np.concatenate(list(fold.values()))) == list(range(row_count))
        assert abs(len(fold["test"]) - (row_count - reserved_count) / 10) <= 1
        for ids in table.columns if cover else ():
            assert set(ids.take(fold["train"]).to_pylist()) == set(ids.to_pylist())


def test_later_seeds_draw_other_folds_and_never_test_validation_rows():
    table = create_table(1000)
    first, later = (assign_rows(table, Splitting(folds=True), seed) for seed in (0, 9))
    assert first["validation"].tolist() == later["validation"].tolist()
    assert len(later["test"]) == 100 > 3 * len(np.intersect1d(first["test"], later["test"]))


def test_folds_require_random_order():
    with pytest.raises(ValueError, match="`folds` needs a random split"):
        Splitting(order="time", folds=True)
