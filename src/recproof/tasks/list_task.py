"""Builds the inputs of list models from a split, for the top-n and next-item tasks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray, Timeline, expand_ranges, filter_lists
from recproof.data.schema import ORDER
from recproof.data.splitting.storage import (
    Partition,
    count_ids,
    read_catalogue,
    read_schema,
)
from recproof.data.weights import WEIGHT_COLUMNS, compute_event_weights
from recproof.tasks import histories
from recproof.tasks.base import CatalogueTask
from recproof.tasks.user_items import Interactions, UserItems


@dataclass(frozen=True)
class EventArrays:
    """Each event's item, weight and basket id, sorted by user and then time."""

    items: IntArray
    weights: NDArray[np.float32]
    baskets: IntArray

    @classmethod
    def from_timeline(cls, split: Path, timeline: Timeline) -> Self:
        """`timeline` must include `WEIGHT_COLUMNS`. Without an order, a user has one basket."""
        is_ordered = {"time", ORDER} & set(read_schema(split).names)
        return cls(
            timeline.get_column("entry"),
            compute_event_weights(split, timeline.events),
            timeline.basket_start if is_ordered else timeline.start,
        )

    def select_rows(self, user: IntArray, start: IntArray, end: IntArray) -> UserItems:
        """Return the events `start[n]:end[n]` that have a positive weight, as row `n`."""
        indices, offsets = expand_ranges(start, end)
        indices, offsets = filter_lists(indices, offsets, self.weights[indices] > 0)
        basket_numbers = np.cumsum(np.diff(self.baskets[indices], prepend=-1) != 0)
        ages = basket_numbers[(offsets[1:] - 1).repeat(np.diff(offsets))] - basket_numbers
        return UserItems(user, offsets, self.items[indices], self.weights[indices], ages)


def read_events(split: Path, partition: Partition) -> tuple[Timeline, EventArrays]:
    """Read the events of `partition` and earlier partitions."""
    timeline = Timeline.from_split(split, partition, "user", *WEIGHT_COLUMNS)
    return timeline, EventArrays.from_timeline(split, timeline)


class ListTask[Queries](CatalogueTask[Interactions, Queries, UserItems]):
    """A task whose models train on `Interactions` and score `UserItems`."""

    def load_training_data(self, split: Path) -> Interactions:
        timeline, events = read_events(split, "train")
        users, catalogue = np.arange(count_ids(split, "user")), read_catalogue(split)
        event_users = timeline.get_column("user")
        start = np.zeros_like(users)
        start[event_users] = timeline.start
        rows = events.select_rows(users, start, start + np.bincount(event_users))
        popularity = np.bincount(rows.items, minlength=len(catalogue))
        return Interactions(rows, popularity, catalogue, count_ids(split, "item"))

    def get_output_shape(self, inputs: UserItems, training: Interactions) -> tuple[int, ...]:
        return len(inputs), len(training.popularity)

    def build_queries(
        self, pairs: histories.Queries, contexts: IntArray, training: Interactions
    ) -> UserItems:
        # Copying only the requested events keeps the cost independent of the other users.
        indices, offsets = expand_ranges(pairs.start, pairs.end)
        weights = np.ones(len(indices), np.float32)
        if pairs.event_weight is not None:
            weights = pairs.event_weight[indices]
        baskets = indices if pairs.event_basket is None else pairs.event_basket[indices]
        events = EventArrays(pairs.event_item[indices], weights, baskets)
        return events.select_rows(pairs.user, offsets[:-1], offsets[1:])
