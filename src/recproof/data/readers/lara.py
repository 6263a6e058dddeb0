"""TripAdvisor hotel reviews in the LARA format: a tar archive with one text file a hotel."""

import io
import re
import tarfile
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import IO

from recproof.core.errors import RecproofError
from recproof.data.io.delimited import DelimitedReader
from recproof.data.io.lines import open_raw, parse_lines
from recproof.data.io.tables import Review, Tables, build_review_table
from recproof.data.io.values import parse_id, parse_stars, parse_text

_HOTEL_FILE = re.compile(r"(?:^|/)Texts/(hotel_\d+)_parsed\.txt$")
_TAGS = ("<Author>", "<Content>", "<Date>", "<Rating>")
# The site's name for anonymous authors, and a markup fragment that was scraped as a name.
_PLACEHOLDER_AUTHORS = ("A TripAdvisor Member", "lass=")
_CITY_COLUMNS = [("hotel",), ("location",)]


def read_dataset(
    reviews: Path, locations: Path | None = None, skip: Collection[str] = ()
) -> Tables:
    """Read every hotel except those in `skip`. With `locations`, its city is a context."""
    if locations is None:
        return Tables(build_review_table(_read_archive(reviews, skip)))
    with open_raw(locations) as file:
        table = DelimitedReader(file, locations, _CITY_COLUMNS)
        hotel, city = map(table.get_column_index, _CITY_COLUMNS)
        cities = dict(
            table.parse_rows(
                lambda cells: (cells[hotel].removesuffix("_parsed"), cells[city].replace("_", " "))
            )
        )
    rows = ((*review, cities.get(review.item or "")) for review in _read_archive(reviews, skip))
    return Tables(build_review_table(rows, ["city"]))


def _read_archive(path: Path, skip: Collection[str]) -> Iterator[Review]:
    with open_raw(path) as file, tarfile.open(fileobj=file, mode="r|") as archive:
        for member in archive:
            match = _HOTEL_FILE.search(member.name)
            if match and match[1] not in skip and member.isfile():
                content = archive.extractfile(member)
                assert content is not None
                yield from _read_hotel_reviews(
                    io.BytesIO(content.read()), f"{path}: {member.name}", match[1]
                )
        # A compressed stream checks its length and checksum only at its end.
        file.read()


def _read_hotel_reviews(file: IO[bytes], name: str, hotel: str) -> Iterator[Review]:
    values: list[str] = []
    time = 0

    def parse_line(line: str) -> Review | None:
        nonlocal time
        tag = _TAGS[len(values)]
        if line[: len(tag)].lower() != tag.lower():
            raise ValueError(f"expected {tag}, found {line[:30]!r}")
        values.append(line[len(tag) :].strip())
        if tag == "<Date>":
            time = _parse_date(values[-1])
        if tag != "<Rating>":
            return None
        author, text, _, ratings = values
        values.clear()
        user = None if author in _PLACEHOLDER_AUTHORS else parse_id(author)
        overall = ratings.split()[0] if ratings else None
        return Review(user, hotel, parse_stars(overall), time, parse_text(text))

    yield from parse_lines(file, name, parse_line)
    if values:
        raise RecproofError(f"{name}: the last review ends before its {_TAGS[len(values)]} line")


@cache
def _parse_date(date: str) -> int:
    try:
        return int(datetime.strptime(date, "%b %d, %Y").replace(tzinfo=UTC).timestamp())
    except ValueError:
        raise ValueError(f"the date {date!r} is not written like 'Jan 4, 2009'") from None
