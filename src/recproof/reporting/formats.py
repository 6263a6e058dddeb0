"""Render a table as CSV, Markdown or LaTeX, with all text escaped, or as JSON for the report."""

import json
import re
from dataclasses import asdict
from itertools import groupby

from recproof.core.artifacts import Metadata
from recproof.reporting.csv_format import format_csv
from recproof.reporting.latex import render_latex
from recproof.reporting.table import Column, Measured, Table

FLAG_PREFIX = "FLAG: "
_ORIGIN_HEADINGS = {False: "Measured by recproof", True: "Published, on the paper's own data"}


def _get_column_name(column: Column) -> str:
    return f"{column.group} {column.label}".strip()


def render_csv(table: Table) -> str:
    columns: list[list[object]] = [[table.corner, *table.rows]]
    for column in table.columns:
        values, column_name = column.values, _get_column_name(column)
        if any(isinstance(value, Measured) for value in values):
            columns.append(
                [
                    f"{column_name} mean",
                    *(round(v.mean, 6) if isinstance(v, Measured) else v for v in values),
                ]
            )
            columns.append(
                [
                    f"{column_name} sd",
                    *(v.sd and round(v.sd, 6) if isinstance(v, Measured) else None for v in values),
                ]
            )
            if column.marks:
                marks = (column.marks.get(row, "") for row in range(len(values)))
                columns.append([f"{column_name} mark", *marks])
        else:
            columns.append([column_name, *values])
    return format_csv(zip(*columns, strict=True))


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", text).replace("\n", " ").replace("\r", " ")


def render_markdown(table: Table) -> str:
    lines = [
        [_escape_markdown(text) for text in (table.corner, *map(_get_column_name, table.columns))],
        [":--", *(":--" if column.is_prose else "--:" for column in table.columns)],
        *table.format_body(_escape_markdown, "**%s**"),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return (
        "\n\n".join(
            [
                f"**{_escape_markdown(table.title)}**",
                grid,
                *map(_escape_markdown, table.legend + table.notes),
            ]
        )
        + "\n"
    )


def _describe_column(column: Column) -> Metadata:
    return {
        "label": column.label,
        "style": "published" if column.is_published else "prose" * column.is_prose,
        "best": sorted(column.best),
        "cells": [
            {"text": column.format_cell(row), "sources": list(map(asdict, value.sources))}
            if isinstance(value, Measured)
            else column.format_cell(row)
            for row, value in enumerate(column.values)
        ],
    }


def render_json(table: Table) -> str:
    """Each span of `header_spans` has a heading, a column count and whether it is published."""
    flags = [column.is_published for column in table.columns]
    origins = [_ORIGIN_HEADINGS[flag] * any(flags) for flag in flags]
    # The headings of the origins replace these groups.
    groups = [c.group * (c.group not in ("Measured", "Published")) for c in table.columns]
    header_spans = [
        [
            (name, len(list(run)), flag)
            for (name, flag), run in groupby(zip(names, flags, strict=True))
        ]
        for names in (origins, groups)
        if any(names)
    ]
    values = {
        "corner": table.corner,
        "rows": [
            next(
                (
                    row.removeprefix(f"{name}: ")
                    for name in table.blocks
                    if row.startswith(f"{name}: ")
                ),
                row,
            )
            for row in table.rows
        ],
        "blocks": table.blocks,
        "header_spans": header_spans,
        "columns": list(map(_describe_column, table.columns)),
        "notes": table.legend + [note for note in table.notes if not note.startswith(FLAG_PREFIX)],
    }
    return json.dumps(values)


FORMATS = {"csv": render_csv, "md": render_markdown, "tex": render_latex, "json": render_json}
