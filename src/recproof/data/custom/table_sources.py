"""Reads the chosen columns of a CSV, JSON, Parquet or Excel file, or of a DataFrame."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa

from recproof.core.errors import RecproofError
from recproof.data.custom.cells import Cells
from recproof.data.custom.extraction import ColumnRequest, collect_cells, format_cell
from recproof.data.custom.json_tables import read_json_cells
from recproof.data.custom.settings import Layout
from recproof.data.custom.spreadsheets import read_spreadsheet_cells
from recproof.data.custom.typed_tables import (
    read_frame_cells,
    read_parquet_cells,
    read_parquet_directory,
)
from recproof.data.io.delimited import DelimitedReader
from recproof.data.io.lines import get_inner_suffix, list_data_members, open_raw

__all__ = ["ColumnRequest", "Source", "format_cell", "read_cells"]

type Source = Path | pd.DataFrame

_PREFIX_BYTES = 512
# The magic number, and the first byte of a Thrift page header.
_PARQUET_SIGNATURE = b"PAR1\x15"
_BINARY_SIGNATURES = {
    rb"\x1f\x8b": "a gzip file. Add .gz to its name",
    rb"PK\x03\x04": "a workbook or a zip archive. Rename it to end in .xlsx or .zip",
    rb"\xd0\xcf\x11\xe0": "an Excel 97 workbook. Rename it to end in .xls",
    rb".{257}ustar[\0 ]": "a tar archive. Extract the file to read",
    rb"ARROW1\0": "an Arrow or Feather file. Save it as Parquet or CSV",
    rb"\x80[\x02-\x05]": "a pickle. Save it as Parquet or CSV",
    rb"SQLite format 3\0": "an SQLite database. Export the table as Parquet or CSV",
}


def read_cells(source: Source, request: ColumnRequest, layout: Layout) -> Cells:
    if not isinstance(source, Path):
        cells = read_frame_cells(source, request)
    elif source.is_dir():
        cells = read_parquet_directory(source, request)
    else:
        cells = _read_file_cells(source, request, layout)
    if not len(cells.table):
        reasons = "".join(f"; {count} dropped: {reason}" for reason, count in cells.dropped.items())
        raise RecproofError(f"{cells.file}: it has a header, and no rows{reasons}")
    return cells


def _read_file_cells(path: Path, request: ColumnRequest, layout: Layout) -> Cells:
    # pandas documents the name `.parquet.gzip`, where only the columns are compressed.
    if _is_parquet_file(path):
        return read_parquet_cells(path, str(path), path.stat().st_size, request)
    members = list_data_members(path)
    member = next(iter(members), None)
    if len(members) > 1:
        member = request.select_table(path, members, layout.sheet)
        layout = layout.model_copy(update={"sheet": None})
    name, suffix, size = str(path), get_inner_suffix(path, member), path.stat().st_size
    with open_raw(path, member) as file:
        if not (prefix := file.peek(_PREFIX_BYTES)[:_PREFIX_BYTES]):
            raise RecproofError(f"{path}: the file is empty")
        if suffix in (".parquet", ".pq"):
            return read_parquet_cells(pa.BufferReader(file.read()), name, size, request)
        if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
            return read_spreadsheet_cells(file.read(), name, size, request, layout)
        _check_not_binary(prefix, name)
        if suffix not in (".json", ".jsonl", ".ndjson") and not prefix.startswith((b'{"', b'[{"')):
            return _read_text_cells(file, name, request, layout)
    return read_json_cells(partial(open_raw, path, member), name, size, request, layout)


def _is_parquet_file(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_PARQUET_SIGNATURE)) == _PARQUET_SIGNATURE
    return False


def _check_not_binary(prefix: bytes, name: str) -> None:
    """Name a binary format, for which the text reader's advice on encodings would not work."""
    for signature, advice in _BINARY_SIGNATURES.items():
        if re.match(signature, prefix, re.DOTALL):
            raise RecproofError(f"{name}: it is {advice}.")


def _read_text_cells(file: IO[bytes], name: str, request: ColumnRequest, layout: Layout) -> Cells:
    text = DelimitedReader(
        file, name, [], layout.encoding, request.is_header, layout.header, layout.multiline
    )
    indices, names_by_role = request.select_columns(text.column_names, name)
    rows = text.parse_rows(
        lambda cells: (text.line_number, *[cells[index] for index in indices]), layout.skip_bad_rows
    )
    return collect_cells(
        name, "line", names_by_role, rows, text.dropped, text.read_regular_rows(indices)
    )
