"""The latency of one user's list from a loaded model, on 20,000 items."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import recproof
from benchmarks.results import Measurement, ResultRow
from benchmarks.timing import measure_warm_median

ITEM_COUNT, USER_COUNT, ROWS_PER_USER = 20_000, 10_000, 20
MODELS = ("pop", "itemknn", "ials", "ease")


def _generate_pairs() -> pd.DataFrame:
    """Every item has a row, and the other rows follow a power law."""
    rng, row_count = np.random.default_rng(0), USER_COUNT * ROWS_PER_USER
    items = (ITEM_COUNT * rng.random(row_count) ** 3).astype(np.int64)
    items[rng.choice(row_count, ITEM_COUNT, replace=False)] = np.arange(ITEM_COUNT)
    return pd.DataFrame({"user": np.arange(row_count) // ROWS_PER_USER, "item": items})


def run_case(work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    pairs = _generate_pairs()
    for name in MODELS[: 1 if quick else None]:
        recproof.fit(pairs, name).save(work_directory / name)
        model = recproof.load(work_directory / name)
        seconds = measure_warm_median(partial(model.recommend, "7"), repeats=200)
        method = f"{name}: the median of `recommend` for one user, on {ITEM_COUNT:,} items"
        yield ResultRow("", Measurement(), Measurement(seconds), "", method)
