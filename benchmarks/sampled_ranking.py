"""Replaces the `train` job at sizes where ranking all items for all users would take hours."""

import math
from functools import partial

from benchmarks.artifacts import Setup
from benchmarks.runs import create_run
from benchmarks.timing import measure_seconds
from recproof.data.splitting.storage import HELD_OUT


def train_and_rank(setup: Setup, user_count: int) -> tuple[float, float]:
    """Train one epoch, then rank about `user_count` rows of each held-out partition.

    Return the seconds of that ranking, and their extrapolation to all rows.
    """
    run, sample_seconds, total_seconds = create_run(setup), 0.0, 0.0
    run.model.train_epoch()
    for partition in HELD_OUT:
        queries = run.load_queries(partition)
        sample = queries.take(slice(None, None, math.ceil(len(queries) / user_count)))
        seconds = measure_seconds(partial(run.predict, sample))
        sample_seconds, total_seconds = (
            sample_seconds + seconds,
            total_seconds + seconds * len(queries) / len(sample),
        )
    return sample_seconds, total_seconds
