"""Column selection and cell formatting, common to the readers of all table formats."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.data.custom.cells import Cells
from recproof.data.io.delimited import check_column_count
from recproof.data.io.tables import build_table

# Typed formats store a cell in a few bits, so their limit is higher than that of compressed text.
ALWAYS_ALLOWED_DECODED_BYTES = 100_000_000
# The size of an Arrow offset, which every cell takes.
CELL_BYTES = 8


@dataclass(frozen=True)
class ColumnRequest:
    """Callbacks that recognise the header and map roles to column indices."""

    is_header: Callable[[Sequence[str]], bool]
    choose: Callable[[Sequence[str], str], dict[str, int]]
    # The option that names one of a file's tables.
    sheet_option: str = "--sheet"

    def select_columns(
        self, column_names: Sequence[str], file: str
    ) -> tuple[list[int], dict[str, str]]:
        """Return the chosen columns' indices, and their names by role."""
        check_column_count(file, len(column_names))
        indices = self.choose(column_names, file)
        return list(indices.values()), {role: column_names[i] for role, i in indices.items()}

    def select_table(self, file: object, names: Sequence[str], requested_name: str | None) -> str:
        """Return the requested one of a file's tables, or its only one."""
        if requested_name is not None:
            matches = [name for name in names if requested_name in (name, name.rpartition("/")[2])]
            if not matches:
                reason = format_unknown_name("table", requested_name, names[:100])
                raise RecproofError(f"{file}: {self.sheet_option}: {reason}")
            names = matches
        if len(names) > 1:
            listed_names = " and ".join(map(repr, names[:20]))
            raise RecproofError(
                f"{file}: {listed_names} could each be the table. "
                f"Name one with {self.sheet_option}."
            )
        return names[0]


def collect_cells(
    file: str,
    unit: str,
    names_by_role: dict[str, str],
    rows: Iterable[Sequence[Any]],
    dropped: Counter[str],
    first_batches: Iterable[Sequence[pa.ChunkedArray]] = (),
) -> Cells:
    """Build `Cells` from (row number, *cells) tuples. Iterating `rows` may update `dropped`.

    `first_batches` has the same fields as columns, for the rows before `rows`.
    """
    fields = [("number", pa.int64()), *((role, pa.large_string()) for role in names_by_role)]
    schema = pa.schema(fields)
    tables = [pa.table(list(columns), schema=schema) for columns in first_batches]
    table = pa.concat_tables([*tables, build_table(rows, schema)])
    line_numbers = table[0].to_numpy()
    return Cells(file, table.drop_columns("number"), names_by_role, line_numbers, unit, +dropped)


def format_cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if type(value) is int:
        return str(value)
    if isinstance(value, list | tuple | np.ndarray):
        # The brackets distinguish a list from an id.
        text = "|".join(map(format_cell, value))
        return f"[{text}]" if len(value) > 1 else text
    if isinstance(value, float):
        # Spreadsheets, and pandas, keep the id 7 as 7.0. From 2**53, a float has lost digits.
        if value.is_integer():
            return str(int(value)) if abs(value) < 2**53 else f"{value:.16e}"
        return "" if value != value else str(value)
    if isinstance(value, Decimal):
        return str(int(value)) if value.is_finite() and value == int(value) else f"{value:f}"
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").strip()
    return "" if pd.isna(value) else str(value)
