"""Reads the one sheet of a workbook that has the table."""

import io
import subprocess
import sys
import zipfile
from collections import Counter
from typing import Any

from recproof.core.errors import RecproofError
from recproof.data.custom import spreadsheet_script
from recproof.data.custom.cells import Cells
from recproof.data.custom.extraction import (
    ALWAYS_ALLOWED_DECODED_BYTES,
    ColumnRequest,
    collect_cells,
    format_cell,
)
from recproof.data.custom.settings import Layout
from recproof.data.io.delimited import (
    ABOVE_HEADER,
    MAX_HEADER_LINE,
    count_full_rows,
    find_first_full_row,
)
from recproof.data.io.json_lines import parse_json
from recproof.data.io.lines import MAX_UNPACKED_RATIO, check_unpacked_size

ALWAYS_ALLOWED_MEMORY_BYTES = 300_000_000


def read_spreadsheet_cells(
    content: bytes, file_name: str, file_size: int, request: ColumnRequest, layout: Layout
) -> Cells:
    sheets = _load_sheets(content, file_name, file_size, layout.sheet)
    if layout.sheet is not None:
        request.select_table(file_name, list(sheets), layout.sheet)
    # Index 0 is `layout.header`, so that an index is the sheet's row number.
    sheets = {name: [list(layout.header), *rows] for name, rows in sheets.items() if rows}
    if not sheets:
        raise RecproofError(f"{file_name}: the file is empty")
    first_rows = {
        name: [list(map(format_cell, row)) for row in rows[: MAX_HEADER_LINE + 1]]
        for name, rows in sheets.items()
    }
    header_indices = {
        name: indices[0]
        for name, rows in first_rows.items()
        if (indices := [index for index, row in enumerate(rows) if request.is_header(row)])
    }
    if not header_indices:
        largest_sheet = max(sheets, key=lambda name: len(sheets[name]))
        header_indices = {largest_sheet: find_first_full_row(first_rows[largest_sheet])}
    sheet_name = request.select_table(file_name, list(header_indices), None)
    name, index = f"{file_name}, sheet {sheet_name!r}", header_indices[sheet_name]
    header, width = first_rows[sheet_name][index], len(sheets[sheet_name][1])
    if layout.header and len(header) != width:
        raise RecproofError(f"{name}: --header must name {width} columns")
    indices, names_by_role = request.select_columns(header, name)
    rows = (
        (row_number, *[format_cell(row[i]) for i in indices])
        for row_number, row in enumerate(sheets[sheet_name][index + 1 :], index + 1)
        if row.count("") < width and row != sheets[sheet_name][index]
    )
    dropped = Counter({ABOVE_HEADER: count_full_rows(first_rows[sheet_name][1:index], header)})
    return collect_cells(name, "row", names_by_role, rows, dropped)


def _load_sheets(
    content: bytes, name: str, file_size: int, sheet_name: str | None
) -> dict[str, list[list[Any]]]:
    if zipfile.is_zipfile(io.BytesIO(content)):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_unpacked_size(name, sum(member.file_size for member in members), file_size)
    max_bytes = max(ALWAYS_ALLOWED_MEMORY_BYTES, MAX_UNPACKED_RATIO * file_size)
    arguments = [spreadsheet_script.__file__, str(max_bytes), *filter(None, [sheet_name])]
    process = subprocess.run([sys.executable, "-P", *arguments], input=content, capture_output=True)
    if process.returncode == spreadsheet_script.INVALID_FILE_STATUS:
        reason = " ".join(process.stderr.decode(errors="replace").split())
        raise RecproofError(
            f"{name}: not a readable spreadsheet ({reason}). "
            "If it is text, rename it to end in .csv."
        )
    if process.returncode:
        raise RecproofError(
            f"{name}: it is damaged, or needs more than {max_bytes // 10**6:,} MB of memory, which "
            "is the limit for its size. Delete any cell far from the table, or save it as CSV."
        )
    check_unpacked_size(name, len(process.stdout), file_size, ALWAYS_ALLOWED_DECODED_BYTES)
    sheets: dict[str, list[list[Any]]] = parse_json(process.stdout.decode(), allow_inf_nan=True)
    return sheets
