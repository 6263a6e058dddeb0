"""Amazon reviews, the 2014 and 2018 editions."""

from pathlib import Path

from recproof.data.io.json_lines import ReviewKeys, read_json_reviews
from recproof.data.io.tables import Tables
from recproof.data.io.values import parse_epoch

KEYS = ReviewKeys("reviewerID", "asin", "overall", "unixReviewTime", "reviewText")


def read_dataset(reviews: Path) -> Tables:
    return Tables(read_json_reviews(reviews, KEYS, parse_epoch))
