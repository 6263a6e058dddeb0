"""Delimited text files: detects the header and the separator, and reads rows by column name."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import batched, chain, dropwhile, islice
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow as pa

from recproof.core.errors import RecproofError
from recproof.data.io.column_names import normalize_name
from recproof.data.io.csv_records import RecordParser, split_leniently
from recproof.data.io.lines import MAX_LINE_LENGTH, read_text_blocks, split_blocks
from recproof.data.io.regular_csv import Block, parse_regular_blocks

SEPARATORS = ",\t;|"
# Number of leading lines that are searched for the header.
MAX_HEADER_LINE = 30
MAX_COLUMNS = 5000
_MAX_HEADER_LENGTH = 500_000
# The number of text blocks that pyarrow parses in one call.
BATCH_BLOCKS = 64
SKIP_ADVICE = "--skip-bad-rows drops and counts such rows."
ABOVE_HEADER, WRONG_CELL_COUNT = "line above the header", "wrong number of cells"


def check_column_count(name: object, column_count: int) -> None:
    if column_count > MAX_COLUMNS:
        raise RecproofError(
            f"{name}: it has more than {MAX_COLUMNS:,} columns, which is the limit. "
            "Save only the columns to read."
        )


class _Shape(NamedTuple):
    """The most frequent width above 1 among some rows, and the number of rows that have it."""

    row_count: int
    width: int


def _measure_shape(rows: Sequence[Sequence[str]]) -> _Shape:
    counts = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max((_Shape(count, width) for width, count in counts.items()), default=_Shape(0, 1))


def find_first_full_row(rows: Sequence[Sequence[str]]) -> int:
    """Return the index of the first row that is no title: the header, if its names are unknown."""
    counts = [sum(map(bool, cells)) for cells in rows]
    width = _measure_shape([list(filter(None, cells)) for cells in rows]).width
    return next((index for index, count in enumerate(counts) if 2 * count > width), 0)


def count_full_rows(rows: Sequence[Sequence[str]], header: Sequence[str]) -> int:
    """Count the rows with as many values as `header`. Other rows above a header are titles."""
    return sum(sum(map(bool, cells)) >= sum(map(bool, header)) for cells in rows)


def _split_by_each_separator(lines: Sequence[str]) -> dict[str, list[list[str]]]:
    """Split `lines` by each plausible separator, from the one that gives the most regular table."""

    def split_lines(separator: str) -> list[list[str]]:
        return [
            split_leniently(line[:_MAX_HEADER_LENGTH].strip(" \n"), separator) for line in lines
        ]

    tables = {separator: split_lines(separator) for separator in (*SEPARATORS, " ")}
    shapes = {separator: _measure_shape(rows) for separator, rows in tables.items()}
    # Titles and texts contain spaces too, so any separator that divides half the lines precedes.
    line_count = sum(not line.isspace() for line in lines)
    shapes[" "] = min(shapes[" "], _Shape((line_count - 1) // 2, MAX_COLUMNS))
    return {key: tables[key] for key in sorted(tables, key=shapes.__getitem__, reverse=True)}


def _drop_lines(blocks: Sequence[Block], last_line: int) -> Iterator[Block]:
    """Yield the text after the line number `last_line`."""
    for first_line, text in blocks:
        line_count = max(last_line + 1 - first_line, 0)
        if remainder := "".join(text.split("\n", line_count)[line_count:]):
            yield first_line + line_count, remainder


class DelimitedReader:
    """The header is the first line that has one name from each group of `required`.

    `is_header` overrides that test. If it matches no line, the first full line is the header.
    `column_names` are for a file without a header. `multiline` is as in `RecordParser`.
    """

    def __init__(
        self,
        file: IO[bytes],
        name: Path | str,
        required: Sequence[Collection[str]],
        encoding: str = "utf-8",
        is_header: Callable[[list[str]], bool] | None = None,
        column_names: Sequence[str] = (),
        multiline: bool | None = None,
    ) -> None:
        self.name, self.line_number, self.required, self.multiline = name, 0, required, multiline
        blocks, first_blocks = read_text_blocks(file, name, encoding, MAX_LINE_LENGTH), []

        def record_blocks() -> Iterator[Block]:
            for block in blocks:
                if not block[1].isspace():
                    first_blocks.append(block)
                    yield block

        lines = split_blocks(record_blocks())
        first_lines = list(
            islice(
                dropwhile(lambda numbered_line: numbered_line[1].isspace(), lines), MAX_HEADER_LINE
            )
        )
        tables = _split_by_each_separator([line for _, line in first_lines])
        if not any(map(any, tables[","])):
            raise RecproofError(f"{name}: the file is empty")
        if column_names:
            matching_separators = (
                separator
                for separator, rows in tables.items()
                if _measure_shape(rows).width == len(column_names)
            )
            self.separator, index = next(chain(matching_separators, tables)), -1
        else:
            self.separator, index = self._find_header(tables, is_header)
        self.column_names = list(column_names) or tables[self.separator][index]
        check_column_count(name, len(self.column_names))
        self.header = list(map(normalize_name, self.column_names))
        above_header = tables[self.separator][: max(index, 0)]
        # Counts of rows that `parse_rows` does not yield, by reason.
        self.dropped = +Counter({ABOVE_HEADER: count_full_rows(above_header, self.column_names)})
        self.line_number = 0 if column_names else first_lines[index][0]
        self._blocks = chain(_drop_lines(first_blocks, self.line_number), blocks)
        self._has_valid_row = False
        if not is_header:
            self._check_header()

    def _find_header(
        self, tables: dict[str, list[list[str]]], is_header: Callable[[list[str]], bool] | None
    ) -> tuple[str, int]:
        matches = is_header or self._has_required
        for index in range(len(tables[","])):
            for separator, rows in tables.items():
                if separator != " " and matches(rows[index][: MAX_COLUMNS + 1]):
                    return separator, index
        # A title can have the words `user` and `item`, but rarely the table's width.
        width = _measure_shape(tables[" "]).width
        for index, cells in enumerate(tables[" "]):
            if len(cells) in (width, width - 1) and matches(cells[: MAX_COLUMNS + 1]):
                return " ", index
        if not is_header:
            expected = ", ".join(next(iter(names)) for names in self.required)
            raise RecproofError(f"{self.name}: no header line with the columns {expected}")
        separator, rows = next(iter(tables.items()))
        return separator, find_first_full_row(rows)

    def _has_required(self, cells: list[str]) -> bool:
        return all(set(names) & set(map(normalize_name, cells)) for names in self.required)

    def _check_header(self) -> None:
        repeated = ([name] for name, count in Counter(self.header).items() if name and count > 1)
        for names in [*self.required, *repeated]:
            self._check_unique(names)

    def _check_unique(self, names: Collection[str]) -> None:
        if len(matches := [name for name in self.header if name in names]) > 1:
            raise self._create_error(
                f"the columns {' and '.join(matches)} mean the same. Remove one."
            )

    def _create_error(self, reason: object) -> RecproofError:
        return RecproofError(f"{self.name}, line {self.line_number}: {reason}")

    def get_column_index(self, names: Collection[str]) -> int:
        return next(index for index, name in enumerate(self.header) if name in names)

    def find_column_index(self, names: Collection[str]) -> int | None:
        self._check_unique(names)
        return self.get_column_index(names) if set(names) & set(self.header) else None

    def normalize_decimal(self, cell: str) -> str:
        """Where commas do not separate cells, a number's comma is a decimal one."""
        return cell if self.separator == "," else cell.replace(",", ".")

    def _is_repeated_header(self, cells: list[str]) -> bool:
        return list(map(normalize_name, cells)) == self.header

    def read_regular_rows(self, indices: Sequence[int]) -> Iterator[list[pa.ChunkedArray]]:
        """Yield batches of line numbers and columns, and leave irregular text to `parse_rows`."""
        for blocks in batched(self._blocks, BATCH_BLOCKS):
            columns = parse_regular_blocks(blocks, self.separator, self.column_names, indices)
            if columns is None:
                self._blocks = chain(blocks, self._blocks)
                return
            self._has_valid_row = True
            yield columns

    def parse_rows[T](
        self, parse_row: Callable[[list[str]], T], skip_bad_rows: bool | None = None
    ) -> Iterator[T]:
        """Yield `parse_row(cells)` for each non-empty row. Its ValueError gets the line number.

        `skip_bad_rows` is None where the caller has no such option.
        """
        min_width = (
            max((index for index, name in enumerate(self.column_names) if name), default=0) + 1
        )
        first_name, width = self.column_names[0].lower(), len(self.header)
        parser = RecordParser(self.name, self.separator, min_width, width, self.multiline)
        try:
            for line_number, record in parser.parse_records(split_blocks(self._blocks)):
                self.line_number, cells = line_number, list(map(str.strip, record))
                # Concatenated files repeat their header.
                if not any(cells) or (
                    cells[0].lstrip("\ufeff").lower() == first_name
                    and self._is_repeated_header(cells)
                ):
                    continue
                if len(cells) == width or parser.has_valid_width(cells):
                    self._has_valid_row = True
                    yield parse_row(cells)
                elif skip_bad_rows:
                    self.dropped[WRONG_CELL_COUNT] += 1
                else:
                    advice = "" if skip_bad_rows is None else f". {SKIP_ADVICE}"
                    if advice and not self._has_valid_row:
                        advice += " If every row has that many, name all columns with --header."
                    raise ValueError(
                        f"{len(cells)} cells, where the header has {min_width}{advice}"
                    )
        except ValueError as error:
            raise self._create_error(error) from None
