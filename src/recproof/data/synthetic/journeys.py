"""Sequences drawn mostly from one item cluster, which has a few popular items and a long tail.

A rare item's cluster shows in the items around it, which is what CITIES is meant to use.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recproof.data.settings import Generator

CLUSTER_SIZE, POPULAR_ITEM_COUNT = 20, 4
# Sampling weight of a popular item, relative to a rare one.
POPULAR_ITEM_WEIGHT = 30
# All users sample this fraction of their events from the first clusters.
GLOBAL_CLUSTER_COUNT, GLOBAL_FRACTION = 3, 0.25


def generate_rows(settings: Generator) -> Iterator[list[int]]:
    """Yield each user's items, oldest first. An item's cluster is `item // CLUSTER_SIZE`."""
    rng, items = np.random.default_rng(settings.seed), np.arange(settings.items)
    weights = np.where(items % CLUSTER_SIZE < POPULAR_ITEM_COUNT, POPULAR_ITEM_WEIGHT, 1)
    global_weights = weights * (items < GLOBAL_CLUSTER_COUNT * CLUSTER_SIZE)
    for _ in range(settings.users):
        is_in_cluster = items // CLUSTER_SIZE == rng.integers(settings.items) // CLUSTER_SIZE
        cluster_weights = weights * is_in_cluster
        probabilities = (
            (1 - GLOBAL_FRACTION) * cluster_weights / cluster_weights.sum()
            + GLOBAL_FRACTION * global_weights / global_weights.sum()
        )
        length = 3 + rng.poisson(max(settings.rows / settings.users - 3, 0))
        sampled_items = rng.choice(
            items, min(length, int((probabilities > 0).sum())), replace=False, p=probabilities
        )
        yield rng.permutation(sampled_items).tolist()


def write_dataset(
    settings: Generator,
    raw_format: str,
    sequences: Path | None = None,
    items: Path | None = None,
    events: Path | None = None,
) -> None:
    histories = list(enumerate(generate_rows(settings)))
    if sequences:
        sequences.write_text(
            "".join(f"{user} {' '.join(map(str, history))}\n" for user, history in histories)
        )
    if items:
        items.write_text(
            json.dumps({item: [item // CLUSTER_SIZE] for item in range(settings.items)})
        )
    if events:
        lines = (
            f"{user} {item} {1_400_000_000 + 3600 * user + 86_400 * step}\n"
            for user, history in histories
            for step, item in enumerate(history)
        )
        events.write_text("".join(lines))
