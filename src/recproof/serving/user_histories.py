"""The users, items and events of a split, looked up by their external ids."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.data.custom.identifiers import Strings
from recproof.data.custom.names import find_identifier, normalize_value
from recproof.data.custom.table_sources import format_cell
from recproof.data.events import IntArray, Timeline
from recproof.data.label_rule import parse_label_rule
from recproof.data.labels import COLUMNS, compute_labels, create_rating_labeler
from recproof.data.schema import CONTEXT, DROPPED
from recproof.data.splitting.storage import (
    UNKNOWN,
    count_ids,
    get_field_sizes,
    read_catalogue,
    read_ids,
    read_partition,
    read_schema,
)
from recproof.data.weights import WEIGHT_COLUMNS
from recproof.serving.id_index import IdIndex
from recproof.tasks.histories import Queries
from recproof.tasks.list_task import EventArrays

# A list of items, or each item's rating, from the oldest.
History = Sequence[str] | Mapping[str, float | None]


class UserHistories:
    """Every event of a split, by user. Histories are `Queries` whose `item` is `UNKNOWN`."""

    def __init__(self, split: Path, uses_labels: bool) -> None:
        self.catalogue = read_catalogue(split).combine_chunks()
        self.ids = pa.array(read_ids(split, "owner"), pa.large_string())
        self._user_index = IdIndex(self.ids, unknown_index=len(self.ids))
        self._item_index = IdIndex(self.catalogue["item"], unknown_index=UNKNOWN)
        self.trained_item_count = count_ids(split, "item")
        timeline = Timeline.from_split(split, "test", *dict.fromkeys(COLUMNS + WEIGHT_COLUMNS))
        events, names = timeline.events, timeline.events.schema.names
        labels = compute_labels(split, events) if uses_labels else np.ones(len(events))
        ratings = (events["rating"].to_numpy() if "rating" in names else labels).astype(np.float32)
        user_indices = events["owner"].to_numpy()
        # One additional row, without events, represents every unknown user.
        bounds = np.searchsorted(user_indices, np.arange(len(self.ids) + 2))
        users = np.zeros(len(self.ids) + 1, np.int64)
        users[user_indices] = events["user"].to_numpy()
        self._events = EventArrays.from_timeline(split, timeline)
        arrays = (
            self._events.items,
            ratings,
            labels != 0,
            self._events.weights,
            self._events.baskets,
        )
        self.all_users = Queries(
            users, np.full_like(users, UNKNOWN), bounds[:-1], bounds[1:], *arrays
        )
        self.is_positive = (labels != 0) & (self._events.weights > 0)
        self.popularity = np.bincount(
            self._events.items[self.is_positive], minlength=len(self.catalogue)
        )
        self._dropped_rows = self._read_dropped_rows(split)

        valid_ratings = ratings[~np.isnan(ratings)]
        self._mean_rating = valid_ratings.mean() if len(valid_ratings) else 0
        high_ratings = valid_ratings[valid_ratings >= self._mean_rating]
        self._default_rating = np.median(high_ratings) if len(high_ratings) else np.nan
        has_threshold = parse_label_rule(read_schema(split)).rating_threshold is not None
        self._labeler = create_rating_labeler(split) if uses_labels or has_threshold else None

        fields = {field.removeprefix(CONTEXT): field for field in list(get_field_sizes(split))[2:]}
        self.contexts = {name: read_ids(split, field) for name, field in fields.items()}
        self._default_contexts = {
            name: int(np.bincount(read_partition(split, "train", field)[0].to_numpy()).argmax())
            for name, field in fields.items()
        }

    def _read_dropped_rows(self, split: Path) -> Queries:
        """Return the rows that cleaning dropped, as events of weight 0."""
        rows = pq.ParquetFile(split / DROPPED).read()
        user_indices = self._user_index.get_indices(rows["user"])
        order = np.argsort(user_indices)
        bounds = np.searchsorted(user_indices[order], np.arange(len(self.ids) + 1))
        # The last row, of unknown users, is empty.
        start, end = bounds, np.append(bounds[1:], bounds[-1])
        items, zeros = self.get_item_indices(rows["item"])[order], np.zeros(len(rows), np.float32)
        users = self.all_users
        return Queries(users.user, users.item, start, end, items, zeros, zeros > 0, zeros)

    def get_histories(self, ids: Strings) -> Queries:
        return self.all_users.take(self._user_index.get_indices(ids))

    def get_dropped_rows(self, ids: Strings) -> Queries:
        return self._dropped_rows.take(self._user_index.get_indices(ids))

    def get_item_indices(self, ids: Strings) -> IntArray:
        """Return catalogue indices, with 0 for an unknown item."""
        return self._item_index.get_indices(ids)

    def find_items(self, ids: Iterable[object]) -> IntArray:
        """Return `get_item_indices` for ids of any type."""
        return self.get_item_indices(pa.array(list(map(format_cell, ids)), pa.large_string()))

    def list_unknown_items(self, ids: Collection[object]) -> list[str]:
        pairs = zip(ids, self.find_items(ids), strict=True)
        return list(dict.fromkeys(format_cell(id_) for id_, index in pairs if index == UNKNOWN))

    def get_known_item_index(self, item: object) -> int:
        if (index := int(self.find_items([item])[0])) == UNKNOWN:
            raise RecproofError(f"the data has no item {format_cell(item)!r}")
        return index

    def append_events(self, user: Queries, history: History) -> Queries:
        """Return the one stored row `user`, followed by the known items of `history`.

        An unrated item counts as positive, with the median of the above-mean ratings.
        """
        items = self.find_items(history)
        values = list(history.values()) if isinstance(history, Mapping) else [None] * len(items)
        try:
            ratings = np.array(values, np.float64)[items != UNKNOWN]
        except TypeError, ValueError:
            raise RecproofError(f"a history's ratings must be numbers, not {values}") from None
        items, is_positive = items[items != UNKNOWN], ~(ratings < self._mean_rating)
        if self._labeler:
            is_positive = self._labeler(user.user.repeat(len(items)), ratings) != 0
        ratings[np.isnan(ratings)] = self._default_rating
        stored = slice(user.start[0], user.end[0])
        baskets, weights = self._events.baskets[stored], self._events.weights[stored]
        return replace(
            user,
            start=np.zeros(1, np.int64),
            end=user.end - user.start + len(items),
            event_item=np.append(user.event_item[stored], items),
            event_rating=np.append(user.event_rating[stored], ratings).astype(np.float32),
            is_click=np.append(user.is_click[stored], is_positive),
            event_weight=np.append(weights, is_positive).astype(np.float32),
            event_basket=np.append(baskets, baskets.max(initial=0) + 1 + np.arange(len(items))),
        )

    def build_new_user(self, history: History) -> Queries:
        return self.append_events(self.all_users.take([-1]), history)

    def encode_contexts(self, context_values: Mapping[str, str]) -> IntArray:
        """Return each context's value index. An omitted context has its most frequent value."""
        value_indices = dict(self._default_contexts)
        for name, value in context_values.items():
            if (key := find_identifier(name, self.contexts)) is None:
                raise RecproofError(format_unknown_name("context", name, self.contexts))
            values = [known and normalize_value(known) for known in self.contexts[key]]
            value = normalize_value(str(value))
            if value not in values:
                raise RecproofError(
                    format_unknown_name(f"value of {key}", value, filter(None, values))
                )
            value_indices[key] = values.index(value)
        return np.array([value_indices[name] for name in self.contexts], np.int64)

    def get_item_name(self, item_index: int) -> str:
        item, title = (self.catalogue[name][item_index].as_py() for name in ("item", "title"))
        return f"{title} ({item})" if title and title != item else str(item)
