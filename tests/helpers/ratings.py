"""A small ratings table with planted effects, and the command line run in this process."""

import json

import numpy as np
import pandas as pd
from typer.testing import CliRunner

from recproof.cli import app

WORDS = {True: ["great", "lovely", "superb"], False: ["awful", "boring", "broken"]}


def generate_ratings(users=60, items=40, rows_per_user=15, seed=0):
    """Even users like even items. Each user rates items in ascending cyclic order."""
    rng = np.random.default_rng(seed)
    user = np.arange(users).repeat(rows_per_user)
    steps = rng.integers(1, 3, (users, rows_per_user)).cumsum(1) + rng.integers(
        items, size=(users, 1)
    )
    item = steps.ravel() % items
    is_liked = user % 2 == item % 2
    rating = np.where(is_liked, 4.5, 2) + rng.choice([-0.5, 0, 0.5], len(user))
    return pd.DataFrame(
        {
            "userId": [f"u{n}" for n in user],
            "movieId": [f"i{n}" for n in item],
            "rating": rating,
            "timestamp": 1_600_000_000 + 86_460 * np.arange(len(user)),
        }
    )


def add_texts(frame):
    rng = np.random.default_rng(0)
    texts = [
        f"this film was {rng.choice(WORDS[rating > 3])} to see, {n}"
        for n, rating in enumerate(frame["rating"])
    ]
    return frame.assign(review=texts, company=rng.choice(["Alone", "Family"], len(frame)))


def generate_films(items=40):
    return pd.DataFrame(
        {
            "movieId": [f"i{n}" for n in range(items)],
            "title": [f"The {('Calm', 'Wild')[n % 2]} Film {n}" for n in range(items)],
            "year": 1980 + np.arange(items),
            "genres": ["Drama|Comedy", "Action"] * (items // 2),
        }
    )


def run_cli(*arguments):
    """Return the standard output. Exceptions propagate."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def run_inspect(*arguments):
    return json.loads(run_cli("inspect", *arguments, "--json"))
