"""A basket is one user's rows with one timestamp. None of them precedes another."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.schema import FRACTION, ORDER, Codes

# The column of basket ids, which increase with time within each user.
BASKET = "basket"


def compute_basket_ids(table: pa.Table, users: Codes, sorted_rows: NDArray[np.intp]) -> Codes:
    """Return an id for each row of `table`. `sorted_rows` orders all rows by user and time.

    A row without a time is its own basket. With an `order` column, that column orders the baskets.
    """
    is_first = np.diff(users[sorted_rows], prepend=-1) != 0
    for name in {"time", FRACTION} & set(table.schema.names):
        is_first[1:] |= np.diff(table[name].to_numpy()[sorted_rows]) != 0
    first_indices = find_run_starts(is_first)
    has_order = ORDER in table.schema.names
    basket_ids = np.empty(len(table), np.int64)
    basket_ids[sorted_rows] = (
        table[ORDER].to_numpy()[sorted_rows[first_indices]] if has_order else first_indices
    )
    return basket_ids


def find_run_starts(is_first: NDArray[np.bool_]) -> Codes:
    """Return, for each index, the greatest index up to it at which `is_first` is true."""
    return np.maximum.accumulate(np.arange(len(is_first)) * is_first)


def find_basket_ends(basket_start: Codes) -> Codes:
    """Return, for each event, the index after the last event of its basket."""
    return basket_start + np.bincount(basket_start)[basket_start]
