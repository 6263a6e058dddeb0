"""Writes and edits small splits without the workflow, for the tasks' contract tests."""

import shutil
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from recproof.data.cleaning.items import choose_items
from recproof.data.cleaning.rows import clean_rows
from recproof.data.graphs import TRIPLES, write_graph
from recproof.data.io.tables import add_mentions, build_review_table, build_string_table
from recproof.data.items import Mention
from recproof.data.readers import sequences
from recproof.data.settings import Cleaning, Generator
from recproof.data.splitting.candidates import write_candidates
from recproof.data.splitting.partitions import assign_rows
from recproof.data.splitting.repeats import write_repeat_rule
from recproof.data.splitting.settings import Splitting
from recproof.data.splitting.storage import write_split
from recproof.data.synthetic import films, journeys, reviews

# The subdirectory of a split in which tests cache what they fit to it.
CACHE_DIRECTORY = "pretrained"


def make_split(
    directory: Path, table: pa.Table, items: pa.Table | None = None, **splitting: Any
) -> Path:
    """Split `table` into `directory`, by the `Splitting` with the values `splitting`."""
    directory.mkdir(parents=True, exist_ok=True)
    partitions = assign_rows(table, Splitting(**splitting), seed=0)
    write_split(table, partitions, directory, items or choose_items(None, [], table["item"]))
    if repeat_mode := splitting.get("repeats"):
        write_repeat_rule(directory, repeat_mode)
    if negative_count := splitting.get("negatives"):
        write_candidates(directory, negative_count, seed=0)
    return directory


def generate_review_table(
    users: int = 150, items: int = 60, rows: int = 3000, contexts: Sequence[str] = ()
) -> pa.Table:
    records = reviews.generate_rows(Generator(name="reviews", users=users, items=items, rows=rows))
    cleaning = Cleaning(format="amazon", contexts=list(contexts))
    return clean_rows(build_review_table(records), cleaning).table


def create_films_split(directory: Path, raw_format: str, **sizes: Any) -> Path:
    """Create a split with ratings, titles, attributes and a knowledge graph."""
    files = {"ratings": directory / "raw-ratings", "items": directory / "raw-items"}
    films.write_dataset(Generator(name="films", **sizes), raw_format, **files)
    rows, items, _ = import_module(f"recproof.data.readers.{raw_format}").read_dataset(**files)
    columns = ["rating", *["time"] * (raw_format == "movielens")]
    cleaning = Cleaning(format=raw_format, columns=columns, keep_unrated=True)
    # Each film is an entity, with one triple for each of its genres.
    genres = dict(zip(items["item"].to_pylist(), items["tags:genres"].to_pylist(), strict=True))
    triples = [(film, "is", genre) for film in genres for genre in genres[film]]
    write_graph(directory, {TRIPLES: build_string_table(triples, "head", "relation", "tail")})
    items = add_mentions(items, {film: [Mention(film, 0, 99)] for film in genres})
    return make_split(directory, clean_rows(rows, cleaning).table, items, order="time")


def create_journeys_split(
    directory: Path, splitting: dict[str, Any], users: int = 300, items: int = 120, rows: int = 2400
) -> Path:
    """Create a leave-last-out split of item sequences with planted clusters."""
    files = {"sequences": directory / "raw-sequences", "items": directory / "raw-items"}
    generator = Generator(name="journeys", users=users, items=items, rows=rows)
    journeys.write_dataset(generator, "sequences", **files)
    events, attributes, _ = sequences.read_dataset(**files)
    table = clean_rows(events, Cleaning(format="sequences", columns=[], keep_repeats=True)).table
    splitting = {"order": "last", "negatives": 20} | splitting
    return make_split(directory, table, attributes, **splitting)


def copy_split(
    split: Path, directory: Path, edit_test_rows: Callable[[pa.Table], pa.Table]
) -> Path:
    """Copy `split` to `directory`, with `edit_test_rows` applied and without cached fits."""
    shutil.copytree(split, directory, ignore=shutil.ignore_patterns(CACHE_DIRECTORY))
    pq.write_table(
        edit_test_rows(pq.read_table(split / "test.parquet")), directory / "test.parquet"
    )
    return directory


def scramble_items(rows: pa.Table) -> pa.Table:
    """Permute the items among the rows."""
    order = np.random.default_rng(1).permutation(len(rows))
    for name in ("item", "entry"):
        rows = rows.set_column(rows.schema.get_field_index(name), name, rows[name].take(order))
    return rows


def scramble_ratings(rows: pa.Table) -> pa.Table:
    """Randomize the ratings, and permute the texts and add out-of-vocabulary words to them."""
    rng = np.random.default_rng(1)
    columns: dict[str, Any] = {"rating": rng.integers(1, 6, len(rows))}
    if "text" in rows.schema.names:
        texts = rng.permutation(rows["text"].to_pylist())
        columns["text"] = [f"{text} unheard words" for text in texts]
    for name, values in columns.items():
        index = rows.schema.get_field_index(name)
        rows = rows.set_column(index, name, pa.array(values).cast(rows[name].type))
    return rows
