"""The format of CCANN's authors: user::item::rating::text::companion::month::city."""

from pathlib import Path
from typing import Any

from recproof.data.io.lines import parse_file
from recproof.data.io.tables import Review, Tables, build_review_table
from recproof.data.io.values import parse_id, parse_stars, parse_text

CONTEXTS = ("companion", "month", "city")


def read_dataset(reviews: Path) -> Tables:
    return Tables(build_review_table(parse_file(reviews, _parse_line), CONTEXTS))


def _parse_line(line: str) -> tuple[Any, ...] | None:
    # Split from both ends, since the text may contain the separator.
    *ids, rest = line.split("::", 3)
    fields = [*ids, *rest.rsplit("::", 3)]
    if len(fields) != 7:
        raise ValueError(f"expected 7 fields, user::item::rating::text::{'::'.join(CONTEXTS)}")
    user, item, rating, text, *contexts = fields
    if rating.strip().lower() == "rating":
        return None
    return (
        *Review(
            parse_id(user), parse_id(item), parse_stars(rating.strip()), None, parse_text(text)
        ),
        *contexts,
    )
