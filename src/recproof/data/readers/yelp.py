"""The Yelp Open Dataset's review file and, as `items`, its business file."""

from pathlib import Path
from typing import Any

from recproof.data.io.json_lines import ReviewKeys, parse_json_object, read_json_reviews
from recproof.data.io.lines import parse_file
from recproof.data.io.tables import Tables, collect_items
from recproof.data.io.values import parse_id, parse_iso_date, parse_tags, parse_text

KEYS = ReviewKeys("user_id", "business_id", "stars", "date", "text")


def read_dataset(reviews: Path, items: Path | None = None) -> Tables:
    return Tables(
        read_json_reviews(reviews, KEYS, parse_iso_date),
        items and collect_items(items, parse_file(items, _parse_business), ["categories", "city"]),
    )


def _parse_business(line: str) -> tuple[Any, ...]:
    record = {key.strip().lower(): value for key, value in parse_json_object(line).items()}
    if KEYS.item not in record:
        raise ValueError(f"no '{KEYS.item}' among its keys ({', '.join(record)})")
    # Editions before 2018 have a list.
    raw_value = record.get("categories")
    categories = (
        map(parse_text, raw_value)
        if isinstance(raw_value, list)
        else parse_text(raw_value).split(",")
    )
    name, city = (parse_text(record.get(key)) for key in ("name", "city"))
    return parse_id(record[KEYS.item]), name, parse_tags(categories), parse_tags([city])
