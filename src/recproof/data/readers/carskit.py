"""CARSKit's tables of ratings in context, as a text file or as a member of a zip archive.

In its compact form, each further column is a context. In its binary form, a column such as
`time:weekend` holds 0 or 1.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

from recproof.core.errors import RecproofError
from recproof.data.io.delimited import DelimitedReader
from recproof.data.io.lines import open_raw
from recproof.data.io.tables import Review, Tables, build_review_table
from recproof.data.io.values import parse_id, parse_nullable_number, parse_number

REQUIRED = [("user", "userid"), ("item", "itemid"), ("rating",)]


def read_dataset(ratings: Path, member: str | None = None) -> Tables:
    with open_raw(ratings, member) as file:
        table = DelimitedReader(file, ratings, REQUIRED)
        if {"dimension", "condition"} <= set(table.header):
            raise RecproofError(
                f"{ratings}: this is CARSKit's loose form. Give each context a column."
            )
        user, item, rating = map(table.get_column_index, REQUIRED)
        contexts = defaultdict(list)
        for index, name in enumerate(table.header):
            if name and index not in (user, item, rating):
                context, _, value = name.partition(":")
                contexts[context].append((index, value))

        def parse_row(cells: list[str]) -> tuple[Any, ...]:
            review = Review(
                parse_id(cells[user]),
                parse_id(cells[item]),
                parse_nullable_number(table.normalize_decimal(cells[rating])),
                None,
                "",
            )
            return (*review, *(_parse_context(cells, columns) for columns in contexts.values()))

        return Tables(build_review_table(table.parse_rows(parse_row), list(contexts)))


def _parse_context(cells: list[str], columns: list[tuple[int, str]]) -> str | None:
    if not columns[0][1]:
        return cells[columns[0][0]]
    active_values = [
        value for index, value in columns if parse_number(cells[index], f"flag of {value}")
    ]
    if len(active_values) > 1:
        raise ValueError(f"{' and '.join(active_values)} are both set, in one context")
    return next(iter(active_values), None)
