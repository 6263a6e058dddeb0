"""Selected columns of a table as strings, with parsers whose errors name the cell."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.custom.identifiers import (
    INTEGER_PATTERN,
    mark_float_duplicates,
    strip_zero_fraction,
)
from recproof.data.io.delimited import SKIP_ADVICE
from recproof.data.io.values import (
    MAX_TEXT_LENGTH,
    MISSING_ID,
    MISSING_NUMBERS,
    NUMBER_PATTERN,
    parse_text,
)
from recproof.data.schema import encode_values

_TRUE_LABELS, _FALSE_LABELS = "1 1.0 1,0 true t yes y".split(), "0 0.0 0,0 false f no n".split()


class InvalidRowsError(RecproofError):
    """The rows in `mask` have an invalid value. `reason` quotes no value, so it can be reported."""

    def __init__(self, message: str, mask: NDArray[np.bool_], reason: str) -> None:
        super().__init__(message)
        self.mask, self.reason = mask, reason


@dataclass(frozen=True)
class Cells:
    file: str
    # The columns, and their names in the file, keyed by role.
    table: pa.Table
    column_names: dict[str, str]
    # Each row's 1-based position in the file, counted in `unit`: line, row or record.
    line_numbers: NDArray[np.integer]
    unit: str = "line"
    # The file's rows that are not in `table`, by reason.
    dropped: Counter[str] = field(default_factory=Counter)

    def __contains__(self, role: str) -> bool:
        return role in self.column_names

    def drop_rows(self, mask: NDArray[np.bool_], reason: str) -> Self:
        if not mask.any():
            return self
        dropped = self.dropped + Counter({reason: int(mask.sum())})
        table, line_numbers = self.table.filter(~mask), self.line_numbers[~mask]
        return replace(self, table=table, line_numbers=line_numbers, dropped=dropped)

    def replace_column(self, role: str, values: pa.ChunkedArray) -> Self:
        index = self.table.schema.get_field_index(role)
        return replace(self, table=self.table.set_column(index, role, values))

    def _describe_cell(self, role: str, row_index: int) -> str:
        value = self.table[role][row_index].as_py()[:80]
        location = f"{self.file}, {self.unit} {self.line_numbers[row_index]}"
        return f"{location}, column {self.column_names[role]!r}: {value!r}"

    def reject_row(self, role: str, row_index: int, reason: str) -> NoReturn:
        raise RecproofError(f"{self._describe_cell(role, row_index)} {reason}")

    def check_unambiguous(self, role: str, is_ambiguous: Any, reason: str) -> None:
        """Unlike `check_rows`, raise an error that `--skip-bad-rows` does not suppress."""
        if (row_index := pc.index(pc.fill_null(is_ambiguous, False), True).as_py()) >= 0:
            self.reject_row(role, row_index, reason)

    def check_rows(self, role: str, is_invalid: Any, reason: str) -> None:
        mask = np.asarray(pc.fill_null(is_invalid, False))
        if mask.any():
            message = f"{self._describe_cell(role, int(mask.argmax()))} {reason}"
            raise InvalidRowsError(
                message, mask, f"invalid value in column {self.column_names[role]!r}"
            )

    def encode_columns(self, roles: Sequence[str]) -> Self:
        """Dictionary-encode the columns, so that later steps hash no string again."""
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            columns = pool.map(pc.dictionary_encode, self.table.select(roles).columns)
        cells = self
        for role, column in zip(roles, columns, strict=True):
            cells = cells.replace_column(role, pa.chunked_array([column.combine_chunks()]))
        return cells

    def parse_ids(self, role: str, id_type: str | None = None) -> pa.ChunkedArray:
        return self.parse_encoded_ids(role, id_type).cast(pa.large_string())

    def parse_encoded_ids(self, role: str, id_type: str | None) -> pa.ChunkedArray:
        codes, ids = encode_values(self.table[role])
        ids = pc.if_else(pc.equal(ids, MISSING_ID), None, ids)
        if pc.any(is_rounded := _match_pattern(ids, r"^\d([.,]\d+)?[eE]\+\d+$")).as_py():
            self._check_not_rounded(role, is_rounded.take(codes))
        if id_type != "text" and not (stripped_ids := strip_zero_fraction(ids)).equals(ids):
            # pandas writes a column of integers as floats once it has had an empty cell.
            if id_type or pc.all(_match_pattern(stripped_ids, INTEGER_PATTERN)).as_py():
                ids = stripped_ids
            else:
                self.check_unambiguous(
                    role,
                    mark_float_duplicates(ids).take(codes),
                    "also occurs without its '.0'. Give --ids numeric if they are one id, or "
                    "--ids text.",
                )
        return pa.chunked_array([pc.dictionary_encode(ids).take(codes)])

    def has_only_digits(self, role: str) -> bool:
        """Return whether every cell is a plain integer, which needs no pattern matching."""
        values = self.table[role]
        return bool(
            pc.all(pc.ascii_is_decimal(values)).as_py()
            and pc.max(pc.binary_length(values)).as_py() < 100
        )

    def check_digits(self, role: str) -> None:
        """Reject a number that a spreadsheet has rounded, such as 9.78044E+12."""
        if self.has_only_digits(role):
            return
        self._check_not_rounded(role, _match_pattern(self.table[role], r"^\d([.,]\d{1,5})?E\+\d+$"))

    def _check_not_rounded(self, role: str, is_rounded: pa.ChunkedArray) -> None:
        self.check_rows(role, is_rounded, "has lost its digits. Save the column as whole numbers.")

    def get_nonempty(self, role: str) -> pa.ChunkedArray:
        if self.has_only_digits(role):
            return self.table[role]
        is_missing = pc.is_in(
            pc.utf8_lower(self.table[role]), pa.array(MISSING_NUMBERS, pa.large_string())
        )
        return pc.if_else(is_missing, None, self.table[role])

    def parse_numeric_column(self, role: str, decimal: str | None) -> NDArray[np.float64]:
        """Parse a numeric column. A missing value is NaN."""
        if self.has_only_digits(role):
            return np.asarray(self.table[role].cast(pa.float64()))
        values = self.get_nonempty(role)
        # Most columns are plain numbers, which need none of the passes below.
        if decimal != "," and pc.all(_match_pattern(values, r"^-?\d{1,99}(\.\d+)?$")).as_py():
            return np.asarray(values.cast(pa.float64()))
        decimal = decimal or self._detect_decimal_mark(role, values)
        group = "," if decimal == "." else r"\."
        is_grouped = _match_pattern(
            values, rf"^[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+(\{decimal}\d*)?$"
        )
        self.check_rows(
            role,
            pc.and_not(_match_pattern(values, group), is_grouped),
            f"is not a number whose decimal mark is '{decimal}' (see --decimal)",
        )
        values = pc.replace_substring(pc.replace_substring(values, group[-1], ""), ",", ".")
        is_invalid = pc.invert(_match_pattern(values, NUMBER_PATTERN))
        if pc.any(is_invalid).as_py():
            self.check_rows(
                role, _match_pattern(values, r"\d[eE]\+?\d{3,}$"), "exceeds the limit of 1e+99"
            )
        self.check_rows(role, is_invalid, "is not a number")
        parsed_values: NDArray[np.float64] = values.cast(pa.float64()).to_numpy()
        return parsed_values

    def _detect_decimal_mark(self, role: str, values: pa.ChunkedArray) -> str:
        for mark, pattern in ((".", r",\d{3}[,.]"), (",", r"\.\d{3}[,.]")):
            if pc.any(_match_pattern(values, pattern)).as_py():
                return mark
        if not pc.any(has_comma := _match_pattern(values, r"^[+-]?\d*,\d+([eE].*)?$")).as_py():
            return "."
        if not pc.any(
            pc.and_not(has_comma, _match_pattern(values, r"^[+-]?[1-9]\d{0,2},\d{3}$"))
        ).as_py():
            self.check_unambiguous(
                role, has_comma, "could have decimals or thousands. Give --decimal , or ."
            )
        return ","

    def parse_labels(self, role: str) -> pa.ChunkedArray:
        values = pc.utf8_lower(self.get_nonempty(role))
        is_true, is_false = (
            pc.is_in(values, pa.array(spellings)) for spellings in (_TRUE_LABELS, _FALSE_LABELS)
        )
        self.check_rows(
            role,
            pc.and_not(values.is_valid(), pc.or_(is_true, is_false)),
            "is not a label of 0 or 1. Name another column with --label, or give --label none.",
        )
        return pc.if_else(values.is_valid(), is_true, None).cast(pa.int8())

    def parse_texts(self, role: str) -> pa.ChunkedArray:
        is_too_long = pc.greater(pc.utf8_length(self.table[role]), MAX_TEXT_LENGTH)
        self.check_rows(role, is_too_long, f"is longer than {MAX_TEXT_LENGTH:,} characters")
        chunks = (list(map(parse_text, chunk.to_pylist())) for chunk in self.table[role].chunks)
        arrays = [pa.array(texts, pa.large_string()) for texts in chunks]
        return pa.chunked_array(arrays, pa.large_string())


def convert_valid_rows[T](
    cells: Cells, convert: Callable[[Cells], T], skip_bad_rows: bool
) -> tuple[T, Cells]:
    """Return `convert(cells)` and the cells converted, without invalid rows if `skip_bad_rows`."""
    while True:
        try:
            return convert(cells), cells
        except InvalidRowsError as error:
            # Where most rows fail, the column or an option is wrong.
            if error.mask.mean() > 0.5:
                raise
            if not skip_bad_rows:
                raise RecproofError(f"{str(error).rstrip('.')}. {SKIP_ADVICE}") from None
            cells = cells.drop_rows(error.mask, error.reason)


def _match_pattern(values: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(values, pattern)
