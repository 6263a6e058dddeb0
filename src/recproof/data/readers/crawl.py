"""A snapshot that `recproof crawl` made."""

from pathlib import Path
from typing import Any

from recproof.core.artifacts import check_format
from recproof.core.errors import RecproofError
from recproof.data.io.json_lines import parse_json_object
from recproof.data.io.lines import parse_file
from recproof.data.io.tables import Review, Tables, build_review_table
from recproof.data.io.values import parse_epoch, parse_id, parse_stars


def read_dataset(reviews: Path) -> Tables:
    header: dict[str, Any] = {}

    def parse_line(line: str) -> tuple[Any, ...]:
        record = parse_json_object(line)
        try:
            if not header:
                check_format(record["format"], reviews)
                header.update(contexts=record["contexts"], reviews=record["reviews"])
                return ()
            ids = parse_id(record["user"]), parse_id(record["item"])
            # A snapshot stores null for "unrated", so 0 is the lowest rating of its scale.
            rating = 0.0 if record["rating"] == 0 else parse_stars(record["rating"])
            review = Review(*ids, rating, parse_epoch(record["time"]), record["text"])
            return (*review, *map(record["contexts"].get, header["contexts"]))
        except KeyError as key:
            raise ValueError(f"no {key}, so `recproof crawl` did not write this line") from None

    rows = parse_file(reviews, parse_line)
    if next(rows, None) is None:
        raise RecproofError(f"{reviews}: the file is empty")
    table = build_review_table(rows, header["contexts"])
    if len(table) != header["reviews"]:
        raise RecproofError(f"{reviews}: it has {len(table)} of its {header['reviews']} reviews")
    return Tables(table)
