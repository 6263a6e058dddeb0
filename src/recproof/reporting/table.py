"""A format-independent table."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

BEHIND_MARK, AHEAD_MARK = "†", "‡"
NOT_RUN = "not run"


@dataclass(frozen=True)
class Source:
    """The runs behind a value. Rows with equal settings have one `key`, and each its `label`."""

    label: str
    key: str


@dataclass(frozen=True)
class Measured:
    """One value per seed."""

    values: tuple[float, ...]
    sources: tuple[Source, ...] = field(default=(), compare=False)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    @property
    def sd(self) -> float | None:
        return statistics.stdev(self.values) if len(self.values) > 1 else None

    def __sub__(self, other: Measured) -> Measured:
        """Subtract seed by seed."""
        differences = tuple(a - b for a, b in zip(self.values, other.values, strict=True))
        return Measured(differences, self.sources + other.sources)


# A string is a text cell, or the status of a missing number. None is an empty cell.
Value = Measured | float | str | None


@dataclass
class Column:
    group: str
    label: str
    values: list[Value]
    # None prints each number unrounded.
    digits: int | None = 4
    best: set[int] = field(default_factory=set)
    is_published: bool = False
    is_prose: bool = False
    # The mark of each row index whose difference has an interval that excludes 0.
    marks: dict[int, str] = field(default_factory=dict)

    def format_cell(self, row: int) -> str:
        value, format_spec = self.values[row], "," if self.digits is None else f",.{self.digits}f"
        if isinstance(value, Measured):
            deviation = "" if value.sd is None else f" ± {value.sd:{format_spec}}"
            return f"{value.mean:{format_spec}}{deviation}{self.marks.get(row, '')}"
        if isinstance(value, int | float):
            return f"{value:{format_spec}}"
        return value or "–"


@dataclass
class Table:
    title: str
    corner: str
    rows: list[str]
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    # The sentences without which the numbers cannot be read. They go into a LaTeX caption.
    legend: list[str] = field(default_factory=list)
    name: str = ""
    # The first row index of each block of rows whose labels start with `<heading>: `.
    blocks: dict[str, int] = field(default_factory=dict)

    def count_group_columns(self) -> list[tuple[str, int]]:
        groups = groupby(column.group for column in self.columns)
        return [(name, len(list(members))) for name, members in groups]

    def format_body(self, escape: Callable[[str], str], bold_format: str) -> list[list[str]]:
        def format_cell(column: Column, row: int) -> str:
            text = escape(column.format_cell(row))
            return bold_format % text if row in column.best else text

        return [
            [escape(name), *(format_cell(column, row) for column in self.columns)]
            for row, name in enumerate(self.rows)
        ]


def build_published_columns(
    published: Mapping[str, Mapping[Any, float]], keys: Sequence[Any]
) -> list[Column]:
    """Return the paper's values for `keys`, with one column per data set of the paper."""
    columns = []
    for name, by_key in published.items():
        decimals = [len(str(value).partition(".")[2]) for value in by_key.values()]
        # Scores get a common precision. A column that contains an integer is not padded.
        digits = max(decimals) if decimals and all(decimals) else None
        values: list[Value] = [by_key.get(key) for key in keys]
        columns.append(Column("Published", name, values, digits, is_published=True))
    return columns


def add_published_values(
    table: Table, published: Mapping[str, Mapping[Any, float]], keys: Sequence[Any]
) -> Table:
    """Append the published columns, and a row for each published model that is not in `keys`."""
    published_keys = dict.fromkeys(key for values in published.values() for key in values)
    extra_keys = [key for key in published_keys if key not in keys]
    columns = [
        replace(column, values=column.values + [NOT_RUN] * len(extra_keys))
        for column in table.columns
    ]
    columns += build_published_columns(published, [*keys, *extra_keys])
    return replace(table, rows=[*table.rows, *map(str, extra_keys)], columns=columns)


def build_table_from_rows(
    title: str,
    corner: str,
    rows: dict[str, list[Value]],
    column_templates: list[Column],
    notes: list[str],
) -> Table:
    """Transpose `rows` into copies of `column_templates`, whose `values` are ignored."""
    columns = [
        replace(template, values=[row[index] for row in rows.values()])
        for index, template in enumerate(column_templates)
    ]
    return Table(title, corner, list(rows), columns, notes)
