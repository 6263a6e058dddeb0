"""Hotel stays, with two planted effects in addition to user and item biases.

`context_effect`: the companion changes the rating, in a direction that depends on the user and on
the hotel. The month and the city do nothing. `taste_effect`: a user likes one style of hotel, and
the words of their reviews say which.
"""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recproof.data.settings import Generator
from recproof.data.synthetic.hotel_site import Stay, write_as_crawl

COMPANIONS = {
    "family": "children crib playground",
    "couples": "honeymoon romantic anniversary",
    "business": "conference meeting colleagues",
    "solo": "alone backpack myself",
}
CITIES = {
    "Northport": "harbour ferry",
    "Eastvale": "castle valley",
    "Southbay": "beach lagoon",
    "Westfield": "market museum",
}
STYLES = [
    "quiet garden library calm tea".split(),
    "lively bar music rooftop party".split(),
    "spa pool sauna gym massage".split(),
]
TONES = ["awful", "poor", "okay", "good", "superb"]
FOREIGN_TEXT = (
    "La habitación era pequeña pero muy limpia, y el personal fue amable durante la estancia"
)
FOREIGN_FRACTION, MISSING_COMPANION_FRACTION = 0.01, 0.03


@dataclass
class StayDataset:
    stays: list[Stay]
    # Each user's favourite style, by name.
    tastes: dict[str, int]


def generate_rows(settings: Generator) -> StayDataset:
    rng = np.random.default_rng(settings.seed)
    taste = rng.integers(len(STYLES), size=settings.users)
    names = [f"traveller{user:05}" for user in range(settings.users)]
    return StayDataset(
        list(_generate_stays(settings, rng, names, taste.tolist())),
        dict(zip(names, taste.tolist(), strict=True)),
    )


def _generate_stays(
    settings: Generator, rng: np.random.Generator, names: list[str], taste: list[int]
) -> Iterator[Stay]:
    def sample_word(words: list[str]) -> str:
        return words[rng.integers(len(words))]

    user_bias, item_bias = (rng.normal(0, 0.3, count) for count in (settings.users, settings.items))
    user_sign, item_sign = (
        rng.choice([-1, 1], count) for count in (settings.users, settings.items)
    )
    style = rng.integers(len(STYLES), size=settings.items)
    city = [sample_word(list(CITIES)) for _ in range(settings.items)]
    pairs = rng.choice(settings.users * settings.items, settings.rows, replace=False)
    for number, (user, item) in enumerate(zip(*np.divmod(pairs, settings.items), strict=True)):
        companion = sample_word(list(COMPANIONS))
        context_sign = (
            (user_sign[user] + item_sign[item])
            / 2
            * (1 if companion in ("family", "couples") else -1)
        )
        affinity = (taste[user] == style[item]) - 1 / len(STYLES)
        stars = 3 + user_bias[user] + item_bias[item] + rng.normal(0, 0.3)
        stars += settings.context_effect * context_sign + settings.taste_effect * affinity
        rating = int(np.clip(round(stars), 1, 5))
        user_words, item_words = STYLES[taste[user]], STYLES[style[item]]
        text = (
            f"I always look for {sample_word(user_words)}, {sample_word(user_words)} "
            f"and {sample_word(user_words)}. "
            f"This hotel has {sample_word(item_words)}, {sample_word(item_words)} "
            f"and {sample_word(item_words)}, "
            f"and it was {TONES[rating - 1]}. "
            f"We were here with {sample_word(COMPANIONS[companion].split())} "
            f"near the {sample_word(CITIES[city[item]].split())}."
        )
        yield Stay(
            number,
            names[user],
            f"H{item:05}",
            rating,
            FOREIGN_TEXT if rng.random() < FOREIGN_FRACTION else text,
            None if rng.random() < MISSING_COMPANION_FRACTION else companion,
            sample_word(calendar.month_name[1:]),
            city[item],
        )


def write_dataset(settings: Generator, raw_format: str, **files: Path) -> None:
    stays, (path,) = generate_rows(settings).stays, files.values()
    if raw_format == "crawl":
        write_as_crawl(stays, path)
    else:
        rows = [
            f"{stay.user},{stay.item},{stay.rating},{(stay.companion or 'NA').upper()},{stay.city}"
            for stay in stays
        ]
        path.write_text("\n".join(["UserID,ItemID,Rating,TripType,ItemCity", *rows, ""]))
