"""Amazon reviews, the 2023 edition. An item is a parent product, whatever its variant."""

from pathlib import Path

from recproof.data.io.json_lines import ReviewKeys, read_json_reviews
from recproof.data.io.tables import Tables
from recproof.data.io.values import parse_epoch

KEYS = ReviewKeys("user_id", "parent_asin", "rating", "timestamp", "text")


def read_dataset(reviews: Path) -> Tables:
    return Tables(read_json_reviews(reviews, KEYS, parse_epoch))
