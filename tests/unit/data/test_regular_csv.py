"""pyarrow's CSV path and the sort-based shortcuts give the results of the plain forms."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recproof.core.errors import RecproofError
from recproof.data.cleaning import rows as cleaning
from recproof.data.io import delimited, lines

REGULAR_CELLS = ["1", "ab", " a b ", "", '"x,y"', '"a ""b"""', '""', "é\u00a0", "\x1f7", "NA"]
IRREGULAR_CELLS = [
    '"',
    ' "a"',
    '"a"b',
    'a"b',
    '"a\nb"',
    "\n",
    "\r\n",
    ",",
    "User",
    "\ufeffuser",
    "\0",
]
CELLS = st.sampled_from(REGULAR_CELLS * 12 + IRREGULAR_CELLS)


def read_rows(text, uses_pyarrow):
    reader = delimited.DelimitedReader(io.BytesIO(text.encode()), "f.csv", [["user"], ["item"]])
    rows = []
    for columns in reader.read_regular_rows([2, 1]) if uses_pyarrow else ():
        rows += zip(*(column.to_pylist() for column in columns), strict=True)
    try:
        return [*rows, *reader.parse_rows(lambda cells: (reader.line_number, cells[2], cells[1]))]
    except RecproofError as error:
        return str(error)


@settings(max_examples=500)
@given(
    rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), max_size=8),
    separator=st.sampled_from(",\t;|"),
    ending=st.sampled_from(["", "\n", "\n\n"]),
)
def test_pyarrow_path_gives_the_same_rows_and_errors(rows, separator, ending):
    text = "\n".join(map(separator.join, [["user", "item", "note"], *rows])) + ending
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_BLOCK_CHARACTERS", 8)
        patch.setattr(delimited, "BATCH_BLOCKS", 2)
        assert read_rows(text, True) == read_rows(text, False)


def test_quoted_file_is_read_by_pyarrow():
    file = io.BytesIO(b'Title\n\nuser,item\r\n"a ""b""",1\r\n c ,"2,3"\r\n')
    (columns,) = delimited.DelimitedReader(file, "f.csv", [["user"]]).read_regular_rows([0, 1])
    assert [column.to_pylist() for column in columns] == [[4, 5], ['a "b"', "c"], ["1", "2,3"]]


@given(seed=st.integers(0, 100), time_count=st.sampled_from([2, 60, 10**9]))
def test_sorting_only_ties_and_hashing_repeats_equal_the_plain_forms(seed, time_count):
    sample = partial(np.random.default_rng(seed).integers, size=40)
    users, items = sample(5), sample(6)
    times = pa.array(sample(time_count) - 1, mask=sample(15) == 0)
    columns = {"user": users, "item": items, "time": times, "rating": sample(3) * 1.0}
    table = pa.table(columns | {"text": sample(2).astype(str)})
    expected = cleaning._sort_by_all_keys(table, users, items)
    assert cleaning._compute_canonical_order(table, users, items).tolist() == expected.tolist()
    is_repeat = pd.DataFrame({"user": users, "item": items}).duplicated()
    assert cleaning._mark_first_occurrences(users, items).tolist() == (~is_repeat).tolist()
