"""Reads JSON lines, a JSON list of objects, an object that wraps one, or a DataFrame's JSON."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, dropwhile, islice
from typing import IO, Any

from recproof.core.errors import RecproofError
from recproof.data.batches import BATCH_ROWS
from recproof.data.custom.cells import Cells
from recproof.data.custom.extraction import (
    ALWAYS_ALLOWED_DECODED_BYTES,
    CELL_BYTES,
    ColumnRequest,
    collect_cells,
    format_cell,
)
from recproof.data.custom.settings import Layout
from recproof.data.io.column_names import normalize_name
from recproof.data.io.delimited import MAX_COLUMNS, SKIP_ADVICE, check_column_count
from recproof.data.io.json_lines import parse_json, parse_json_object
from recproof.data.io.lines import check_unpacked_size, read_text_blocks, split_blocks

type Record = dict[str, Any]
type NumberedRecords = Iterator[tuple[int, Record]]


class _LateKeyError(Exception):
    """The first records do not have all keys. `column_names` are those of the whole file."""

    def __init__(self, column_names: list[str]) -> None:
        self.column_names = column_names


def read_json_cells(
    open_file: Callable[[], AbstractContextManager[IO[bytes]]],
    name: str,
    file_size: int,
    request: ColumnRequest,
    layout: Layout,
) -> Cells:
    """Read the file once, or twice if a key first appears after `BATCH_ROWS` records."""
    try:
        with open_file() as file:
            return _read_records(file, name, file_size, request, layout, None)
    except _LateKeyError as error:
        column_names = error.column_names
    with open_file() as file:
        return _read_records(file, name, file_size, request, layout, column_names)


def _read_records(
    file: IO[bytes],
    name: str,
    file_size: int,
    request: ColumnRequest,
    layout: Layout,
    all_column_names: list[str] | None,
) -> Cells:
    dropped = Counter[str]()
    # A minified document is one line, so lines have no limit here.
    blocks = read_text_blocks(file, name, layout.encoding, max_line_length=None)
    first_blocks = list(islice(dropwhile(lambda block: block[1].isspace(), blocks), 2))
    if not first_blocks:
        raise RecproofError(f"{name}: the file is empty")
    all_blocks = chain(first_blocks, blocks)
    if _is_json_lines("".join(text for _, text in first_blocks)):
        unit, records = "line", _parse_lines(split_blocks(all_blocks), name, layout, dropped)
    else:
        text = "".join(text for _, text in all_blocks)
        unit, records = "record", _parse_document(text, name, request, layout)

    first_records = list(islice(records, BATCH_ROWS))
    column_names = all_column_names or _list_keys((record for _, record in first_records), name)

    def check_remaining_keys(*current_records: Record) -> None:
        known_record = dict.fromkeys(column_names)
        remaining = chain([known_record], current_records, (record for _, record in records))
        if (all_keys := _list_keys(remaining, name)) != column_names:
            raise _LateKeyError(all_keys)

    try:
        _, names_by_role = request.select_columns(column_names, name)
    except RecproofError:
        if all_column_names is None:
            check_remaining_keys()
        raise
    keys, known_keys = list(names_by_role.values()), set(column_names)
    normalized_keys = set(map(normalize_name, column_names))

    def extract_cells(number: int, record: Record) -> tuple[Any, ...]:
        # Sparse records expand to a cell for every key.
        size = number * len(keys) * CELL_BYTES
        check_unpacked_size(name, size, file_size, ALWAYS_ALLOWED_DECODED_BYTES)
        if not record.keys() <= known_keys:
            record = _flatten_record(record)
        if not record.keys() <= known_keys:
            values = {normalize_name(key): value for key, value in record.items()}
            if not values.keys() <= normalized_keys:
                check_remaining_keys(record)
            record = {key: values.get(normalize_name(key)) for key in keys}
        return number, *[format_cell(record.get(key)) for key in keys]

    rows = (extract_cells(*numbered_record) for numbered_record in chain(first_records, records))
    return collect_cells(name, unit, names_by_role, rows, dropped)


def _is_json_lines(text: str) -> bool:
    """Return whether `text` starts with an object on its own line, followed by another line."""
    first_line, _, rest = map(str.strip, text.lstrip().partition("\n"))
    # A first line that is cut off is told from a document by the object that follows it.
    is_complete = first_line.endswith("}") or (rest.startswith("{") and first_line[-1] not in "[,:")
    return first_line.startswith("{") and bool(rest) and is_complete


def _flatten_record(record: Record) -> Record:
    """Name the values of nested objects by their path, as in `user.id`."""
    values: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            values |= {f"{key}.{name}": inner for name, inner in _flatten_record(value).items()}
        else:
            values[key] = value
    return values


def _list_keys(records: Iterable[Record], name: str) -> list[str]:
    """List the keys in their first spelling."""
    keys = dict.fromkeys(key for record in records for key in _flatten_record(record))
    check_column_count(name, len(keys))
    spellings: dict[str, str] = {}
    for key in keys:
        spellings.setdefault(normalize_name(key), key)
    return list(spellings.values())


def _parse_lines(
    lines: Iterable[tuple[int, str]], name: str, layout: Layout, dropped: Counter[str]
) -> NumberedRecords:
    for line_number, line in lines:
        if line.isspace():
            continue
        try:
            yield line_number, parse_json_object(line, allow_inf_nan=True)
        except ValueError as error:
            if not layout.skip_bad_rows:
                raise RecproofError(f"{name}, line {line_number}: {error}. {SKIP_ADVICE}") from None
            dropped["invalid JSON"] += 1


def _parse_document(
    text: str, name: str, request: ColumnRequest, layout: Layout
) -> NumberedRecords:
    try:
        document = parse_json(text, allow_inf_nan=True)
    except ValueError as error:
        raise RecproofError(f"{name}: not valid JSON ({error})") from None
    if isinstance(document, dict) and (records := _convert_frame_layout(document, request)):
        document = records
    elif isinstance(document, dict):
        values = _flatten_record(document)
        lists = {key: value for key, value in values.items() if value and _is_table(value)}
        keys = [
            key
            for key, records in lists.items()
            if request.is_header(_list_keys(records[:BATCH_ROWS], name))
        ]
        if keys or (lists and not request.is_header(list(values))):
            document = lists[request.select_table(name, keys or list(lists), layout.sheet)]
        else:
            document = [document]
    if not _is_table(document):
        raise RecproofError(f"{name}: expected a list of objects, or one object on each line")
    return enumerate(document, 1)


def _convert_frame_layout(document: Record, request: ColumnRequest) -> list[Record] | None:
    """Return the records of a document in a `DataFrame.to_json` or `to_dict` orientation."""
    values = list(document.values())
    column_names, rows = document.get("columns"), document.get("data")
    if isinstance(column_names, list) and isinstance(rows, list):
        if all(isinstance(row, list) and len(row) == len(column_names) for row in rows):
            return [dict(zip(map(str, column_names), row, strict=True)) for row in rows]
    elif not (values and request.is_header(list(document)[: MAX_COLUMNS + 1])):
        if values and _is_table(values) and request.is_header(list(values[0])):
            return values
    elif all(isinstance(column, list) and len(column) == len(values[0]) for column in values):
        # An object such as {"users": [{...}], "items": [{...}]} holds tables, not columns.
        if not any(map(_is_table, values)):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    elif _is_table(values) and all(column.keys() == values[0].keys() for column in values):
        return [{name: column[index] for name, column in document.items()} for index in values[0]]
    return None


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(record, dict) for record in value)
