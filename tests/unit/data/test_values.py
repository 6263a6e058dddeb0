import numpy as np
import pyarrow as pa
import pytest

from recproof.core.errors import RecproofError
from recproof.data.custom.cells import Cells
from recproof.data.custom.settings import Layout
from recproof.data.custom.times import parse_times
from recproof.data.io.values import parse_epoch, parse_id, parse_nullable_number


def build_cells(role, text):
    table = pa.table({role: pa.array([text], pa.large_string())})
    return Cells("ratings.csv", table, {role: role}, np.array([2]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("4", 4), ("4.", 4), ("-.5", -0.5), ("+1e2", 100), ("", None), ("#N/A", None), ("?", None)],
)
def test_row_and_column_parsers_return_equal_numbers(text, expected):
    assert parse_nullable_number(text) == expected
    actual = build_cells("rating", text).parse_numeric_column("rating", None)
    np.testing.assert_equal(actual, [np.nan if expected is None else expected])


@pytest.mark.parametrize("text", ["good", "inf", "1_0", "1e100", "1.2.3", "."])
def test_row_and_column_parsers_reject_invalid_numbers(text):
    with pytest.raises(ValueError, match="is not a number"):
        parse_nullable_number(text)
    with pytest.raises(RecproofError, match="line 2"):
        build_cells("rating", text).parse_numeric_column("rating", None)


@pytest.mark.parametrize(("text", "expected"), [("007", "007"), ("NA", "NA"), ("", None)])
def test_row_and_column_parsers_return_equal_ids(text, expected):
    assert parse_id(text) == expected
    assert build_cells("user", text).parse_ids("user").to_pylist() == [expected]


@pytest.mark.parametrize("text", ["1231027200.5", "1231027200500"])
def test_row_and_column_parsers_return_equal_times(text):
    assert parse_epoch(text) == 1231027200.5
    assert parse_times(build_cells("time", text), Layout()).tolist() == [1231027200.5]
