"""RateBeer and BeerAdvocate reviews. Despite the `.json` name, a line is a Python literal."""

import ast
from pathlib import Path

from recproof.data.io.lines import parse_file
from recproof.data.io.tables import Review, Tables, build_review_table
from recproof.data.io.values import parse_epoch, parse_id, parse_number, parse_stars, parse_text


def read_dataset(reviews: Path) -> Tables:
    return Tables(build_review_table(parse_file(reviews, _parse_line)))


def _parse_line(line: str) -> Review:
    try:
        record = ast.literal_eval(line)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise ValueError("expected a dictionary such as {'review/overall': '13/20', ...}")
    return Review(
        parse_id(record.get("review/profileName")),
        parse_id(record.get("beer/beerId")),
        _parse_rating(record.get("review/overall")),
        parse_epoch(record.get("review/time")),
        parse_text(record.get("review/text")),
    )


def _parse_rating(value: object) -> float | None:
    points, separator, max_points = str(value).partition("/")
    if not separator:
        return parse_stars(value)
    if not parse_number(max_points, "rating's scale") > 0:
        raise ValueError(f"the rating {value!r} has no scale")
    return parse_stars(5 * parse_number(points, "rating") / float(max_points))
