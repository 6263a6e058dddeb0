"""Write raw files of any size in chunks. The data has no planted effects."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

CHUNK_ROWS = 50_000
VOCABULARY_SIZE, MEAN_REVIEW_LENGTH = 100_000, 100
FIRST_TIME = 10**9
GENRES = "Action Comedy Crime Drama Horror Romance Thriller War".split()
Fragments = tuple[object, ...]


def _sample_zipf(rng: np.random.Generator, count: int, size: int, head: int) -> np.ndarray:
    """Sample integers n < `count` with probability proportional to 1 / (n + `head`)."""
    return (head * (1 + count / head) ** rng.random(size) - head).astype(np.int32)


def _join_lines(*fragments: object) -> pa.Buffer:
    columns = [f if isinstance(f, str) else pc.cast(f, pa.string()) for f in fragments]
    lines = pc.binary_join_element_wise(*columns, "\n", "")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _write_rows(
    path: Path,
    row_count: int,
    user_count: int,
    item_count: int,
    format_columns: Callable[..., Fragments],
) -> None:
    """`format_columns` maps user, item, rating and time arrays to the fragments of each line."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for first in range(0, row_count, CHUNK_ROWS):
            row_indices = np.arange(first, min(first + CHUNK_ROWS, row_count))
            item = _sample_zipf(rng, item_count, len(row_indices), item_count // 20)
            # Every item has a row, and every user has several.
            item = np.where(row_indices < item_count, row_indices, item)
            user = np.where(
                row_indices < row_count // 2,
                row_indices % user_count,
                rng.integers(user_count, size=len(item)),
            )
            rating = rng.integers(1, 6, len(row_indices))
            file.write(
                _join_lines(*format_columns(user + 1, item + 1, rating, FIRST_TIME + row_indices))
            )


def write_reviews(
    directory: Path, row_count: int, user_count: int, item_count: int
) -> dict[str, str]:
    """Write Amazon JSON lines. Every generator returns its file names by role."""
    rng = np.random.default_rng(1)
    letters = rng.integers(ord("a"), ord("z") + 1, (VOCABULARY_SIZE, 8), np.uint8)
    # Frequent words are short, as in natural language.
    letters[np.arange(8) >= 2 + np.log10(np.arange(1, VOCABULARY_SIZE + 1))[:, None]] = 0
    words = pa.array(letters.view("S8")[:, 0].astype(str))

    def format_columns(
        user: np.ndarray, item: np.ndarray, rating: np.ndarray, time: np.ndarray
    ) -> Fragments:
        offsets = np.append(0, rng.gamma(2, MEAN_REVIEW_LENGTH / 2, len(user)).astype(int).cumsum())
        sampled_words = words.take(_sample_zipf(rng, VOCABULARY_SIZE - 1, offsets[-1], 2))
        text = pc.binary_join(
            pa.ListArray.from_arrays(offsets.astype(np.int32), sampled_words), " "
        )
        ids = '{"reviewerID": "U', user, '", "asin": "I', item
        rest = '.", "overall": ', rating, ', "unixReviewTime": ', time, "}"
        return *ids, '", "reviewText": "The ', text, *rest

    _write_rows(directory / "reviews.json", row_count, user_count, item_count, format_columns)
    return {"reviews": "reviews.json"}


def write_films(
    directory: Path, row_count: int, user_count: int, item_count: int
) -> dict[str, str]:
    """Write the two files of MovieLens 1M."""
    _write_rows(
        directory / "ratings.dat",
        row_count,
        user_count,
        item_count,
        lambda u, i, r, t: (u, "::", i, "::", r, "::", t),
    )
    rng, film = np.random.default_rng(1), np.arange(1, item_count + 1)
    first, second = rng.choice(GENRES, (2, item_count))
    year = rng.integers(1930, 2020, item_count)
    lines = _join_lines(film, "::Film ", film, " (", year, ")::", first, "|", second)
    (directory / "movies.dat").write_bytes(lines)
    return {"ratings": "ratings.dat", "items": "movies.dat"}


def write_events(
    directory: Path, row_count: int, user_count: int, item_count: int
) -> dict[str, str]:
    _write_rows(
        directory / "events.txt",
        row_count,
        user_count,
        item_count,
        lambda u, i, _, t: (u, " ", i, " ", t),
    )
    return {"events": "events.txt"}
