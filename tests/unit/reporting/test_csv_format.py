import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recproof.reporting.csv_format import ESCAPED_FORMULA_PATTERN, format_csv


@pytest.mark.parametrize(
    ("cell", "expected_field"),
    [
        ("x\r=1+1", '"x\r=1+1"'),
        ("x\r\n", '"x\r\n"'),
        ("+491", "+491"),
        ("-a_b.1", "-a_b.1"),
        ("'tis", "'tis"),
        ("=1+1", "'=1+1"),
        ("+SUM(A1)", "'+SUM(A1)"),
        ("@a", "'@a"),
        ("'+491", "''+491"),
        (-1.5, "-1.5"),
    ],
)
def test_format_csv_writes_expected_field(cell, expected_field):
    assert format_csv([[cell, 1]]) == f"{expected_field},1\n"


@given(st.lists(st.lists(st.text("'=+-@\t\r\n\",a1(", max_size=4), min_size=1), min_size=1))
def test_format_csv_round_trips(rows):
    records = list(csv.reader(io.StringIO(format_csv(rows), newline="")))
    unescaped = [[re.sub(ESCAPED_FORMULA_PATTERN, r"\1", cell) for cell in row] for row in records]
    assert unescaped == rows
    assert not any(cell.startswith(("=", "@")) for row in records for cell in row)
