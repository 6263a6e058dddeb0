"""Kaggle's Anime Recommendations Database, as its CSV files or their archive.

It also reads the archive of Fortes da Costa's sample, which has a separate watch history.
The catalogue's `rating` and `members` are excluded, since they aggregate held-out rows too.
"""

import html
from pathlib import Path
from typing import Any

import pyarrow as pa

from recproof.data.io.delimited import DelimitedReader
from recproof.data.io.lines import find_archive_member, open_raw
from recproof.data.io.ratings_table import read_ratings
from recproof.data.io.tables import Tables, collect_items
from recproof.data.io.values import parse_id, parse_stars, parse_tags, try_parse_number

USER, ITEM = ("userid",), ("animeid", "animeids")
CATALOGUES = ("anime.csv", "anime_info.dat")


def read_dataset(ratings: Path, items: Path | None = None) -> Tables:
    member = find_archive_member(ratings, ("rating.csv", "anime_ratings.dat"))
    rows = read_ratings(ratings, member, [USER, ITEM, ("rating", "feedback"), ()], _parse_rating)
    if member := find_archive_member(ratings, ("anime_history.dat",)):
        watched = read_ratings(ratings, member, [USER, ITEM, (), ()], _parse_rating)
        pairs = ["user", "item"]
        unrated = watched.join(rows.select(pairs), pairs, join_type="left anti")
        rows = pa.concat_tables([rows, unrated])
    if items is None and find_archive_member(ratings, CATALOGUES):
        items = ratings
    return Tables(rows, items and _read_catalogue(items))


def _parse_rating(cell: str) -> float | None:
    return parse_stars(cell, max_rating=10)


def _read_catalogue(path: Path) -> pa.Table:
    with open_raw(path, find_archive_member(path, CATALOGUES)) as file:
        table = DelimitedReader(file, path, [ITEM, ("name",), ("genre",), ("type",), ("episodes",)])
        anime, name, genres, anime_type, episodes = map(table.get_column_index, table.required)

        def parse_row(cells: list[str]) -> tuple[Any, ...]:
            return (
                parse_id(cells[anime]),
                html.unescape(cells[name]),
                parse_tags(cells[genres].split(",")),
                parse_tags([cells[anime_type]]),
                try_parse_number(table.normalize_decimal(cells[episodes])),
            )

        return collect_items(path, table.parse_rows(parse_row), ["genres", "type"], ["episodes"])
