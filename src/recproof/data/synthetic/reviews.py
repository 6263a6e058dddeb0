"""Product reviews in which both the ratings and the words follow planted preferences.

A rating is the sum of a user bias, an item bias and the user's affinity for the item's
topic. A review names the topic, and its tone follows the rating.
"""

import gzip
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from recproof.data.io.tables import Review
from recproof.data.settings import Generator

TOPICS = [
    "guitar strings fret pick tuning chord".split(),
    "drum cymbal snare stick beat pedal".split(),
    "microphone vocal studio cable stand record".split(),
    "piano keys sustain octave bench scale".split(),
]
TONES = [
    "awful broken useless terrible".split(),
    "poor flimsy disappointing weak".split(),
    "okay average plain passable".split(),
    "good solid pleasing reliable".split(),
    "superb perfect wonderful excellent".split(),
]
FILLER = "the it this and was is for with my a very really I bought used after".split()


def generate_rows(settings: Generator) -> Iterator[Review]:
    rng = np.random.default_rng(settings.seed)
    user_bias = rng.normal(0, 0.55, settings.users)
    item_bias = rng.normal(0, 0.55, settings.items)
    preferred_topic = rng.integers(len(TOPICS), size=settings.users)
    topic = rng.integers(len(TOPICS), size=settings.items)
    # Uneven activity leaves some users and items with few reviews, as in real data.
    activity, popularity = (
        rng.gamma(2, size=settings.users),
        rng.gamma(1, size=settings.items),
    )
    users = rng.choice(settings.users, settings.rows, p=activity / activity.sum())
    items = rng.choice(settings.items, settings.rows, p=popularity / popularity.sum())
    for user, item in zip(users, items, strict=True):
        affinity = 0.9 if preferred_topic[user] == topic[item] else -0.3
        stars = 3.3 + user_bias[user] + item_bias[item] + affinity + rng.normal(0, 0.35)
        rating = int(np.clip(round(stars), 1, 5))
        tone = TONES[rating - 1]
        sentences = [
            [
                _sample_word(rng, words)
                for words in (FILLER, TOPICS[topic_index], tone_words, FILLER)
            ]
            for topic_index, tone_words in [
                (topic[item], tone),
                (topic[item], FILLER),
                (preferred_topic[user], FILLER),
            ]
        ]
        text = " ".join(" ".join(words).capitalize() + "." for words in sentences)
        time = 1_400_000_000 + 86_400 * int(rng.integers(1500))
        yield Review(f"U{user:05}", f"I{item:05}", float(rating), time, text)


def _sample_word(rng: np.random.Generator, words: list[str]) -> str:
    return words[rng.integers(len(words))]


def _format_amazon_record(review: Review) -> dict[str, Any]:
    return {
        "reviewerID": review.user,
        "asin": review.item,
        "overall": review.rating,
        "unixReviewTime": review.time,
        "reviewText": review.text.replace(" and ", " &amp; "),
    }


def _format_yelp_record(review: Review) -> dict[str, Any]:
    return {
        "user_id": review.user,
        "business_id": review.item,
        "stars": review.rating,
        "date": f"{datetime.fromtimestamp(review.time or 0, UTC):%Y-%m-%d %H:%M:%S}",
        "text": review.text,
    }


_RECORD_FORMATTERS: dict[str, Callable[[Review], dict[str, Any]]] = {
    "amazon": _format_amazon_record,
    "yelp": _format_yelp_record,
}


def write_dataset(settings: Generator, raw_format: str, reviews: Path) -> None:
    lines = "".join(
        json.dumps(_RECORD_FORMATTERS[raw_format](review)) + "\n"
        for review in generate_rows(settings)
    )
    content = lines.encode()
    reviews.write_bytes(gzip.compress(content, mtime=0) if reviews.suffix == ".gz" else content)
