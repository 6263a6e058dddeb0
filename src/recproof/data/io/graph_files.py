"""Parses a knowledge graph's text files: triples, entity names and pretrained vectors."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.graphs import ENTITY_COLUMNS, NAMES, TRIPLE_COLUMNS, TRIPLES
from recproof.data.io.column_names import normalize_name
from recproof.data.io.csv_records import unquote_cell
from recproof.data.io.lines import (
    CELL_SEPARATOR,
    MAX_LINE_LENGTH,
    get_inner_suffix,
    open_raw,
    parse_lines,
    read_text_blocks,
    split_blocks,
)
from recproof.data.io.ntriples import is_ntriples, parse_ntriples
from recproof.data.io.tables import build_string_table
from recproof.data.io.triple_order import infer_triple_order

_COUNT_LINE = re.compile(r"[0-9]{1,18}")
# A label with spaces needs a tab, so that the name in `Q1<TAB>Apollo 13` does not match.
_INDEX_LINE = re.compile(r"([^\t]+(?=\t)|\S+)\s+([0-9]+)")
_EMPTY_ROW = re.compile(r"[\s,;]*")
_ROLES_BY_HEADER = {
    **{role: role for role in TRIPLE_COLUMNS},
    **{"subject": "head", "predicate": "relation", "object": "tail"},
    **{"source": "head", "target": "tail", "h": "head", "r": "relation", "t": "tail"},
}


class _CountedLines:
    """The non-blank lines of a file, without OpenKE's count line, which is verified."""

    def __init__(self, blocks: Iterable[tuple[int, str]], path: Path) -> None:
        self.path = path
        self.lines = (
            (line_number, line.strip())
            for line_number, line in split_blocks(blocks)
            if not _EMPTY_ROW.fullmatch(line)
        )
        first = next(self.lines, None)
        self.expected_count = int(first[1]) if first and _COUNT_LINE.fullmatch(first[1]) else None
        self.first_lines = [first] if first and self.expected_count is None else []

    def parse_rows[T](self, parse_line: Callable[[str], T | None]) -> Iterator[tuple[int, T]]:
        """Yield each line's number and parsed row. `parse_line` returns None for a header."""
        row_count = 0
        for line_number, line in chain(self.first_lines, self.lines):
            try:
                row = parse_line(line)
            except ValueError as error:
                raise RecproofError(f"{self.path}, line {line_number}: {error}") from None
            if row is not None:
                row_count += 1
                yield line_number, row
        if self.expected_count not in (None, row_count):
            raise RecproofError(
                f"{self.path}: the count on the first line is {self.expected_count:,}, but "
                f"{row_count:,} rows follow. If the file is complete, correct or delete that line."
            )


def split_at_tabs(line: str) -> list[str]:
    return [unquote_cell(cell.strip()) for cell in line.split("\t")]


def split_cells(line: str, *names: str) -> list[str]:
    """Split `line` at tabs or, if it has none, at spaces, commas or semicolons."""
    cells = split_at_tabs(line if "\t" in line else re.sub(CELL_SEPARATOR, "\t", line))
    if len(cells) != len(names) or not all(cells):
        raise ValueError(f"expected {', '.join(names)}, between tabs, but found {cells!r:.200}")
    return cells


def read_triples(path: Path, member: str | None = None) -> pa.Table:
    return _read_triple_file(path, member)[TRIPLES]


def _read_triple_file(
    path: Path,
    member: str | None = None,
    entities: Mapping[str, str] | None = None,
    order: Sequence[str] = (),
) -> dict[str, pa.Table]:
    with open_raw(path, member) as file:
        blocks = read_text_blocks(file, path, "utf-8", MAX_LINE_LENGTH)
        first_block = next(blocks, (1, ""))
        all_blocks = chain([first_block], blocks)
        if is_ntriples(first_block[1], path) or get_inner_suffix(path, member) == ".nt":
            if order and tuple(order) != TRIPLE_COLUMNS:
                raise RecproofError(f"{path}: --triple-order does not apply to N-Triples")
            graph = parse_ntriples(all_blocks, path)
        else:
            graph = {TRIPLES: _parse_triple_rows(_CountedLines(all_blocks, path), entities, order)}
    if not len(graph[TRIPLES]):
        raise RecproofError(f"{path}: the file has no triple between two entities")
    return graph


def _parse_triple_header(cells: Sequence[str]) -> list[str] | None:
    names = (normalize_name(cell).partition(":")[0].removesuffix("id") for cell in cells)
    roles = [_ROLES_BY_HEADER.get(name, "") for name in names]
    return roles if sorted(roles) == sorted(TRIPLE_COLUMNS) else None


def _parse_triple_rows(
    lines: _CountedLines, entities: Mapping[str, str] | None, order: Sequence[str]
) -> pa.Table:
    """The column order is `order`, or else the header's, or else inferred."""
    header: list[str] | None = None
    is_first, line_numbers = True, array("q")

    def parse_line(line: str) -> list[str] | None:
        nonlocal header, is_first
        cells = split_cells(line, "a head", "a relation", "a tail")
        # Concatenated files repeat their header.
        roles = _parse_triple_header(cells) if is_first or "relation" in line.lower() else None
        if is_first:
            header, is_first = roles, False
        if roles and roles != header:
            raise ValueError("this header differs from the first line's column order")
        return None if roles else cells

    def iter_rows() -> Iterator[list[str]]:
        for line_number, cells in lines.parse_rows(parse_line):
            line_numbers.append(line_number)
            yield cells

    table, path = build_string_table(iter_rows(), *TRIPLE_COLUMNS), lines.path
    if not len(table):
        return table
    if order and header and list(order) != header:
        raise RecproofError(f"{path}: --triple-order contradicts the header {','.join(header)}")
    roles = order or header or infer_triple_order(table, lines.expected_count is not None, path)
    table = table.rename_columns(list(roles)).select(list(TRIPLE_COLUMNS))
    if entities is None:
        return table
    numbers = pa.array(entities.keys(), pa.large_string())
    ids = pa.array(entities.values(), pa.large_string())
    columns = {"relation": table["relation"]}
    for role in ENTITY_COLUMNS:
        columns[role] = ids.take(pc.index_in(table[role], numbers))
        if (row := pc.index(columns[role].is_null(), True).as_py()) >= 0:
            raise RecproofError(
                f"{path}, line {line_numbers[row]}: the entity index has no number "
                f"{table[role][row]}"
            )
    return pa.table(columns).select(list(TRIPLE_COLUMNS))


def _read_counted_rows[T](
    path: Path, parse_line: Callable[[str], T | None]
) -> tuple[list[tuple[int, T]], bool]:
    """Return the numbered rows, and whether a count line precedes them."""
    with open_raw(path) as file:
        lines = _CountedLines(read_text_blocks(file, path, "utf-8", MAX_LINE_LENGTH), path)
        return list(lines.parse_rows(parse_line)), lines.expected_count is not None


def read_entity_index(path: Path) -> dict[str, str]:
    """Read lines of an id and its number, and return the ids by number."""
    rows, _ = _read_counted_rows(path, lambda line: split_cells(line, "an id", "a number"))
    return {number: entity for _, (entity, number) in rows}


def read_openke_entities(path: Path) -> dict[str, str] | None:
    """Return the labels by number if `path` has the layout of OpenKE's entity2id.txt."""
    rows, has_count_line = _read_counted_rows(path, str)
    labels = {}
    for _, line in rows:
        if not (match := _INDEX_LINE.fullmatch(line)):
            return None
        labels[match[2]] = match[1]
    is_range = labels.keys() == set(map(str, range(len(rows))))
    return labels if labels and (has_count_line or is_range) else None


def read_names(path: Path) -> pa.Table:
    """Read lines of an entity and its names, between tabs, or OpenKE's entity2id.txt."""
    if labels := read_openke_entities(path):
        return build_string_table(labels.items(), "entity", "name")

    def parse_line(line: str) -> list[tuple[str, str]] | None:
        entity, *names = split_at_tabs(line)
        if not names:
            raise ValueError("expected an entity, a tab and a name")
        is_header = normalize_name(entity) in ("id", "entity", "entityid")
        return None if is_header else [(entity, name) for name in names if name]

    rows, _ = _read_counted_rows(path, parse_line)
    return build_string_table((pair for _, pairs in rows for pair in pairs), "entity", "name")


def read_vectors(sources: Sequence[tuple[Path, str | None]]) -> pa.Table:
    """Read lines of an entity and its vector. An entity's first occurrence is used."""
    vectors_by_entity: dict[str, Any] = {}

    def parse_line(line: str) -> None:
        entity, *components = line.split()
        vector = np.array(components, np.float32)
        dimension = len(next(iter(vectors_by_entity.values()), vector))
        if not len(vector) or len(vector) != dimension or not np.isfinite(vector).all():
            raise ValueError(f"expected an entity and {dimension or 'some'} finite numbers")
        vectors_by_entity.setdefault(entity, vector)

    for path, member in sources:
        with open_raw(path, member) as file:
            list(parse_lines(file, path, parse_line))
    if not vectors_by_entity:
        raise RecproofError(f"{path}: the file has no vector")
    matrix = np.stack(list(vectors_by_entity.values()))
    vectors = pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])
    return pa.table({"entity": pa.array(vectors_by_entity, pa.large_string()), "vector": vectors})


def read_graph(
    triples: Path | None,
    names: Path | None,
    entities: Mapping[str, str] | None = None,
    order: Sequence[str] = (),
) -> dict[str, pa.Table]:
    """`entities` maps the triples' entity numbers to ids. `names` replaces RDF labels."""
    if order and sorted(order) != sorted(TRIPLE_COLUMNS):
        raise RecproofError(
            f"--triple-order: expected head, relation and tail in any order, got {','.join(order)}"
        )
    graph = _read_triple_file(triples, None, entities, order) if triples else {}
    return graph | ({NAMES: read_names(names)} if names else {})
