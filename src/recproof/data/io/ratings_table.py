"""Ratings without text, stored as a table with a header."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from recproof.data.io.delimited import DelimitedReader
from recproof.data.io.lines import open_raw
from recproof.data.io.tables import Review, build_review_table
from recproof.data.io.values import parse_epoch, parse_id


def read_ratings(
    path: Path,
    member: str | None,
    columns: Sequence[Collection[str]],
    parse_rating: Callable[[Any], float | None],
) -> pa.Table:
    """`columns` has the possible names of the user, the item, the rating and the time.

    The rating and time columns are optional here. Cleaning checks them against the settings.
    """
    with open_raw(path, member) as file:
        table = DelimitedReader(file, path, columns[:2])
        user, item = map(table.get_column_index, columns[:2])
        rating, time = (table.find_column_index(names) for names in columns[2:])

        def parse_row(cells: list[str]) -> Review:
            return Review(
                parse_id(cells[user]),
                parse_id(cells[item]),
                None if rating is None else parse_rating(table.normalize_decimal(cells[rating])),
                None if time is None else parse_epoch(table.normalize_decimal(cells[time])),
                "",
            )

        return build_review_table(table.parse_rows(parse_row))
