"""Splits lines into records with the `csv` module, even if their quotes are not escaped."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from recproof.core.errors import RecproofError
from recproof.data.io.lines import MAX_LINE_LENGTH

type NumberedLine = tuple[int, str]
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_NUMBER = re.compile(r"[+-]?\d[\d.,]*")
csv.field_size_limit(MAX_LINE_LENGTH)


def unquote_cell(cell: str) -> str:
    """Remove quotes that wrap the whole cell. Any others are text."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def split_leniently(line: str, separator: str, **dialect: Any) -> list[str]:
    """Split one line. A quote that is still open closes at the end of the line."""
    (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True, **dialect)
    return [cell.strip() for cell in cells]


@dataclass(frozen=True)
class RecordParser:
    """`multiline` is whether a quoted cell can span lines. With None, it is inferred."""

    name: object
    separator: str
    min_width: int
    width: int
    multiline: bool | None

    def has_valid_width(self, cells: Sequence[str]) -> bool:
        return len(cells) >= self.min_width and not any(map(str.strip, cells[self.width :]))

    def parse_records(self, lines: Iterator[NumberedLine]) -> Iterator[tuple[int, list[str]]]:
        """Yield each record with the number of its first line."""
        record_lines: list[NumberedLine] = []

        def record_consumed_lines() -> Iterator[str]:
            for numbered_line in lines:
                record_lines.append(numbered_line)
                yield numbered_line[1]

        reader = csv.reader(
            record_consumed_lines(), delimiter=self.separator, skipinitialspace=True, strict=True
        )
        while self.multiline is not False:
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                is_one_line = len(record_lines) == 1
                # Writers of tabs rarely quote. Elsewhere, the file was cut off inside a cell.
                is_truncated = (
                    is_one_line and "end of data" in str(error) and self.separator != "\t"
                )
                if is_truncated or (self.multiline and not is_one_line):
                    raise RecproofError(
                        f"{self.name}, line {record_lines[0][0]}: {error}. Close the quote, or "
                        "give --multiline no."
                    ) from None
                if not is_one_line:
                    break
                cells = self._parse_line(record_lines[0][1])
            if len(record_lines) > 1 and not self.multiline:
                if self._contains_rows(record_lines, cells):
                    raise RecproofError(
                        f'{self.name}: a " on line {record_lines[0][0]} opens a cell that holds '
                        f"whole rows, up to line {record_lines[-1][0]}. Give --multiline no to "
                        "read each line as a row, or --multiline yes if it is one cell."
                    )
                if not self.has_valid_width(cells):
                    break
            yield record_lines[0][0], cells
            record_lines.clear()
        # An unbalanced quote shows that the writer does not quote, so no cell spans lines.
        for line_number, line in chain(record_lines, lines):
            yield line_number, self._parse_line(line)

    def _parse_line(self, line: str) -> list[str]:
        """Return the first reading of the line's quotes that gives a valid width."""
        line = line.removesuffix("\n")
        for escape_character in (None, "\\"):
            try:
                cells = split_leniently(
                    line, self.separator, strict=True, escapechar=escape_character
                )
            except csv.Error:
                continue
            if self.has_valid_width(cells):
                return cells
        cells = split_leniently(line, self.separator, quoting=csv.QUOTE_NONE)
        if self.has_valid_width(cells):
            return list(map(unquote_cell, cells))
        return split_leniently(line, self.separator)

    def _contains_rows(self, record_lines: list[NumberedLine], cells: list[str]) -> bool:
        """Return whether the record's first line and a later one each look like a whole row."""
        rows = (line.removesuffix("\n").split(self.separator) for _, line in record_lines)
        first_row, last_row = next(rows), record_lines[-1][1].rstrip("\n").split(self.separator)
        before_count = next(index for index, cell in enumerate(cells) if "\n" in cell)
        after_count = max(self.width - before_count - 1, 0)
        # The first line's leading cells and the last line's trailing cells are outside the quotes.
        return (
            len(first_row) >= self.min_width
            and _are_similar(last_row[::-1][:after_count], first_row[::-1])
            and any(
                len(row) >= self.min_width and _are_similar(first_row[:before_count], row)
                for row in rows
            )
        )


def _are_similar(reference_cells: list[str], cells: list[str]) -> bool:
    """Prose differs from a row: it has no number in a numeric column, or spaces after commas."""
    return all(
        not reference.strip()
        or not cell.strip()
        or (
            reference.startswith(" ") == cell.startswith(" ")
            and bool(not _NUMBER.fullmatch(reference.strip()) or _NUMBER.fullmatch(cell.strip()))
        )
        for reference, cell in zip(reference_cells, cells, strict=False)
    )
