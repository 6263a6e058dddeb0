"""A fixed split in two files, as the CiteULike sets have it: a count and then item ids on a line.

The n-th line of both files is the user with the id n, counted from 0.
"""

import re
from pathlib import Path

import pyarrow as pa

from recproof.core.errors import RecproofError
from recproof.data.io.lines import CELL_SEPARATOR, parse_file
from recproof.data.io.tables import Review, Tables, build_review_table
from recproof.data.schema import PARTITION, TEST


def read_dataset(train: Path, test: Path) -> Tables:
    training_lines, test_lines = (list(parse_file(path, _parse_line)) for path in (train, test))
    if len(training_lines) != len(test_lines):
        raise RecproofError(
            f"{train} has {len(training_lines):,} users and {test} has {len(test_lines):,}. "
            "Both need a line for every user, which is `0` for a user without items."
        )
    table = build_review_table(
        Review(str(user), item, None, None, "")
        for lines in (training_lines, test_lines)
        for user, items in enumerate(lines)
        for item in items
    )
    training_count = sum(map(len, training_lines))
    partitions = [0] * training_count + [TEST] * (len(table) - training_count)
    return Tables(table.append_column(PARTITION, pa.array(partitions, pa.int8())))


def _parse_line(line: str) -> list[str] | None:
    cells = list(filter(None, re.split(CELL_SEPARATOR, line)))
    if not cells:
        return None
    for cell in cells:
        if not (cell.isascii() and cell.isdecimal()):
            raise ValueError(f"expected a count and item ids, all integers, got {cell[:40]!r}")
    count, *items = cells
    if int(count) != len(items):
        raise ValueError(f"the line starts with the count {count}, and has {len(items)} item ids")
    return items
