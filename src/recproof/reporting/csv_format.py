"""Writes CSV in which a spreadsheet evaluates no cell as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace

_FORMULA_PREFIX = r"'*[=+\-@\t\r\n]"
# Replacing this pattern with its group 1 reverses `escape_formula`, in `re` and in pyarrow.
ESCAPED_FORMULA_PATTERN = rf"^'({_FORMULA_PREFIX})"
# A cell of only letters, digits and `_-+.` cannot call a function, and is often a join key.
_UNSAFE_CELL = re.compile(rf"(?={_FORMULA_PREFIX})(?![\w+.\-]+\Z)")


def escape_formula(cell: object) -> object:
    """Prefix an apostrophe to text that starts like a formula, or like an escaped formula."""
    return f"'{cell}" if isinstance(cell, str) and _UNSAFE_CELL.match(cell) else cell


def format_csv(rows: Iterable[Sequence[object]]) -> str:
    """Return one LF-terminated record per row. Cells that contain CR or LF are quoted."""
    records: list[str] = []
    # The writer quotes only the characters of its own line terminator, so it keeps CRLF.
    csv.writer(SimpleNamespace(write=records.append)).writerows(
        map(escape_formula, row) for row in rows
    )
    return "".join([f"{record[:-2]}\n" for record in records])
