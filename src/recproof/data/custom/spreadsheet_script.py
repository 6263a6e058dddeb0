"""Converts a workbook on stdin to JSON on stdout: `spreadsheet_script.py MAX_BYTES [SHEET]`.

calamine allocates a sheet's whole bounding box, copies each shared string, and aborts the process
if memory runs out. It therefore runs in its own process, with an address-space limit.
"""

import io
import json
import resource
import sys
from contextlib import suppress
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

INVALID_FILE_STATUS = 3


def read_sheet_rows(workbook: CalamineWorkbook, name: str) -> list[list[Any]]:
    """Return the rows, with a vertically merged cell's value repeated in each of its rows."""
    try:
        worksheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged_ranges = worksheet.merged_cell_ranges
    except MergedCellsNotSupported:
        worksheet, merged_ranges = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    rows = worksheet.to_python(skip_empty_area=False)
    end_rows: dict[int, int] = {}
    for (first_row, column), (last_row, _) in sorted(merged_ranges):
        # Valid ranges do not overlap. Skipping those that do keeps the time linear.
        if end_rows.get(column, -1) < first_row < len(rows) and column < len(rows[first_row]):
            end_rows[column] = last_row
            for row in rows[first_row + 1 : last_row + 1]:
                row[column] = rows[first_row][column]
    return rows


def convert_workbook(max_bytes: int, sheet_name: str | None) -> None:
    # setrlimit fails where a lower limit already applies.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (max_bytes, max_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = {
            name: read_sheet_rows(workbook, name) if sheet_name in (None, name) else []
            for name in workbook.sheet_names
        }
    except CalamineError as error:
        print(error, file=sys.stderr)
        sys.exit(INVALID_FILE_STATUS)
    sys.stdout.write(json.dumps(sheets, default=str, separators=(",", ":")))


if __name__ == "__main__":
    convert_workbook(int(sys.argv[1]), next(iter(sys.argv[2:]), None))
