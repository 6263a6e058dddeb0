"""Film ratings with a user bias, an item bias and per-user genre preferences.

Pairs are sampled uniformly, so only the ratings in a history reveal a user's preferences.
"""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recproof.data.settings import Generator

GENRES = ["Action", "Comedy", "Drama", "Horror", "Romance", "Western"]
# The fraction of an anime viewer's rows that are watched but unrated.
UNRATED_FRACTION = 0.15


def _generate_ratings(
    settings: Generator, rng: np.random.Generator
) -> tuple[list[list[str]], NDArray[np.int64], NDArray[np.float64]]:
    """Return each film's genres, distinct (user, film) pairs in time order, and ratings."""
    has_genre = rng.random((settings.items, len(GENRES))) < 0.06
    has_genre[np.arange(settings.items), rng.integers(len(GENRES), size=settings.items)] = True
    genre_preferences = rng.choice([-1, 1], (settings.users, len(GENRES))) * settings.taste_effect
    user_bias = rng.normal(0, 0.6, settings.users)
    item_bias = rng.normal(0, 0.3, settings.items)
    pair_count = settings.users * settings.items
    users, films = np.divmod(
        rng.choice(pair_count, min(settings.rows, pair_count), False), settings.items
    )
    affinity = (genre_preferences[users] * has_genre[films]).sum(1) / has_genre[films].sum(1)
    stars = 3 + user_bias[users] + item_bias[films] + affinity + rng.normal(0, 0.3, len(users))
    genres = [np.array(GENRES)[flags].tolist() for flags in has_genre]
    return genres, np.column_stack([users, films]) + 1, stars.clip(1, 5)


def write_dataset(settings: Generator, raw_format: str, ratings: Path, items: Path) -> None:
    rng = np.random.default_rng(settings.seed)
    genres, pairs, stars = _generate_ratings(settings, rng)
    genres_by_film = list(enumerate(genres, 1))
    with (
        ratings.open("w", encoding="utf-8", newline="") as rows,
        items.open("w", encoding="utf-8", newline="") as films,
    ):
        if raw_format == "movielens":
            for index, ((user, film), rating) in enumerate(zip(pairs, stars, strict=True)):
                print(user, film, round(rating), 1_000_000_000 + 600 * index, sep="::", file=rows)
            for film, film_genres in genres_by_film:
                title = f"{' '.join(film_genres)} {film} ({rng.integers(1950, 2000)})"
                print(film, title, "|".join(film_genres), sep="::", file=films)
        else:
            anime_ratings = np.where(
                rng.random(len(stars)) < UNRATED_FRACTION, -1, np.rint(2 * stars)
            )
            table = np.column_stack([pairs, anime_ratings.astype(int)])
            csv.writer(rows).writerows([("user_id", "anime_id", "rating"), *table])
            catalogue = csv.writer(films)
            catalogue.writerow(["anime_id", "name", "genre", "type", "episodes"])
            for film, film_genres in genres_by_film:
                anime_type, episodes = [("Movie", 1), ("TV", 24), ("OVA", "Unknown")][
                    rng.integers(3)
                ]
                catalogue.writerow(
                    [
                        film,
                        f"{' '.join(film_genres)} {film}",
                        ", ".join(film_genres),
                        anime_type,
                        episodes,
                    ]
                )
