"""MovieLens: 100K (`u.data`), 1M and 10M (`ratings.dat`) and the CSV editions.

`ratings` is GroupLens's archive, which has the films too, or else the ratings file alone.
"""

import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from recproof.core.errors import RecproofError
from recproof.data.io.delimited import DelimitedReader
from recproof.data.io.lines import find_archive_member, open_raw, parse_lines
from recproof.data.io.ratings_table import read_ratings
from recproof.data.io.tables import Review, Tables, build_review_table, collect_items
from recproof.data.io.values import parse_epoch, parse_id, parse_stars, parse_tags

RATINGS = ("u.data", "ratings.dat", "ratings.csv")
FILMS = ("u.item", "movies.dat", "movies.csv")
FILM_ID = ("movieid", "itemid")
# The order of the flags in `u.item`.
GENRES = (
    "unknown action adventure animation children's comedy crime documentary drama fantasy "
    "film-noir horror musical mystery romance sci-fi thriller war western"
).split()
_YEAR = re.compile(r"\((\d{4})\)\s*$")


def read_dataset(ratings: Path, items: Path | None = None, encoding: str = "utf-8") -> Tables:
    """`encoding` is that of the films' file. 100K and 1M are published in `latin-1`."""
    if items is None and find_archive_member(ratings, FILMS):
        items = ratings
    return Tables(_read_ratings(ratings), items and _read_films(items, encoding))


def _is_csv(path: Path, member: str | None) -> bool:
    return ".csv" in (member or path.name).lower()


def _read_ratings(path: Path) -> pa.Table:
    member = find_archive_member(path, RATINGS)
    if _is_csv(path, member):
        return read_ratings(
            path, member, [("userid",), FILM_ID, ("rating",), ("timestamp",)], parse_stars
        )
    with open_raw(path, member) as file:
        return build_review_table(parse_lines(file, path, _parse_rating_line))


def _parse_rating_line(line: str) -> Review:
    cells = line.replace("::", "\t").split("\t")
    if len(cells) != 4:
        raise ValueError("expected a user, a film, a rating and a time, between `::` or tabs")
    return Review(
        parse_id(cells[0]), parse_id(cells[1]), parse_stars(cells[2]), parse_epoch(cells[3]), ""
    )


def _read_films(path: Path, encoding: str) -> pa.Table:
    if encoding not in ("utf-8", "latin-1"):
        raise RecproofError(f"{path}: the option `encoding` is utf-8 or latin-1, not {encoding!r}")
    member = find_archive_member(path, FILMS)
    with open_raw(path, member) as file:
        if _is_csv(path, member):
            table = DelimitedReader(file, path, [FILM_ID, ("title",), ("genres",)], encoding)
            indices = list(map(table.get_column_index, table.required))
            films = table.parse_rows(
                lambda cells: _parse_film(*(cells[index] for index in indices))
            )
        else:
            films = parse_lines(file, path, _parse_film_line, encoding)
        return collect_items(path, films, ["genres"], ["year"])


def _parse_film_line(line: str) -> tuple[Any, ...]:
    if len(cells := line.split("::")) == 3:
        return _parse_film(*cells)
    if len(cells := line.split("|")) == 5 + len(GENRES):
        genres = [genre for genre, flag in zip(GENRES, cells[5:], strict=True) if flag == "1"]
        return _parse_film(cells[0], cells[1], "|".join(genres))
    raise ValueError("expected `film::title::genres`, or the 24 fields of u.item")


def _parse_film(film: str, title: str, genres: str) -> tuple[Any, ...]:
    year = _YEAR.search(title)
    tags = parse_tags(genres.replace("(no genres listed)", "").split("|"))
    return parse_id(film), title.strip(), tags, year and float(year[1])
