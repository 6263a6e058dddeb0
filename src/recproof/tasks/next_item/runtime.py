"""The next-item task's data types, and how its models are trained and queried."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.events import IntArray, Timeline, compute_offsets, expand_ranges, filter_lists
from recproof.data.splitting.candidates import read_candidates, select_scored_rows
from recproof.data.splitting.popularity import is_tail, read_popularity
from recproof.data.splitting.repeats import read_repeat_rule
from recproof.data.splitting.storage import Partition, count_ids, read_catalogue, read_partition
from recproof.evaluation.protocols import TAIL_SETS
from recproof.evaluation.ranks import RANKS, Scores, compute_expected_gains, rank_targets
from recproof.tasks import histories
from recproof.tasks.base import (
    CatalogueTask,
    ImportedPredictions,
    LossFunction,
    ModelFunction,
    Task,
)

# How many scores, and how many histories, are held at once.
CHUNK_SCORES, CHUNK_ROWS = 2**22, 256
# How many events the histories of one chunk hold, unless a single history is longer.
CHUNK_EVENTS = 2**22
# Training stops on at most this many validation rows, evenly spaced.
STOPPING_ROWS = 10_000


@dataclass(frozen=True)
class Histories:
    """Item sequences. History `n` is `items[start[n]:end[n]]`, oldest first.

    Attributes:
        items: The events' items, as indices into the catalogue.
        start: The index of each history's first event.
        end: The index after each history's last event.
    """

    items: IntArray
    start: IntArray
    end: IntArray

    def __len__(self) -> int:
        return len(self.start)

    def take(self, rows: IntArray | slice) -> "Histories":
        """Select the histories `rows`. `items` is not copied."""
        return Histories(self.items, self.start[rows], self.end[rows])

    def joined(self) -> tuple[IntArray, IntArray]:
        """Concatenate the histories.

        Returns:
            `(items, offsets)`, where history `n` is `items[offsets[n]:offsets[n + 1]]`.
        """
        indices, offsets = expand_ranges(self.start, self.end)
        return self.items[indices], offsets

    def copy_events(self) -> "Histories":
        """Return a copy that holds only these histories' items, and so no later event."""
        slices = map(slice, self.start.tolist(), self.end.tolist())
        offsets = compute_offsets(self.end - self.start)
        return Histories(np.concatenate([self.items[s] for s in slices]), offsets[:-1], offsets[1:])

    def filter_items(self, mask: NDArray[np.bool_]) -> "Histories":
        """Return a copy with only the items whose value in the catalogue `mask` is true."""
        items, offsets = self.joined()
        return Histories.from_mask(items, offsets, mask[items])

    @staticmethod
    def from_mask(items: IntArray, offsets: IntArray, mask: NDArray[np.bool_]) -> "Histories":
        items, offsets = filter_lists(items, offsets, mask)
        return Histories(items, offsets[:-1], offsets[1:])


@dataclass(frozen=True)
class Queries:
    """The held-out rows. A model receives only `histories`.

    Attributes:
        histories: Each row's history, which ends before the target's basket.
        negatives: The sampled items, of shape `(rows, sampled protocols, negatives)`.
        targets: Each row's held-out item.
        is_scored: Whether each row is evaluated. See `select_scored_rows`.
        includes_repeats: Whether the items of a history are candidates.
        tail_masks: The catalogue items in each of `TAIL_SETS`.
    """

    histories: Histories
    negatives: NDArray[np.int32]
    targets: IntArray
    is_scored: NDArray[np.bool_]
    includes_repeats: bool
    tail_masks: NDArray[np.bool_]

    @classmethod
    def from_timeline(cls, split: Path, partition: Partition, events: Timeline) -> Self:
        items, indices = events.get_column("entry"), events.row_indices
        popularity = read_popularity(split)
        return cls(
            Histories(items, events.start[indices], events.basket_start[indices]),
            read_candidates(split, partition),
            items[indices],
            select_scored_rows(split, partition),
            read_repeat_rule(split).includes_repeats,
            np.array([is_tail(popularity, fraction) for fraction in TAIL_SETS.values()]),
        )

    @property
    def sampled_sets(self) -> NDArray[np.int32]:
        """`negatives`, followed by each tail's uniform negatives, in which 0 replaces the head."""
        uniform = self.negatives[:, -1]
        tails = np.stack([uniform * mask[uniform] for mask in self.tail_masks], 1)
        return np.concatenate([self.negatives, tails], 1)

    @property
    def hidden_items(self) -> Histories:
        """The items that are excluded from each row's full ranking."""
        rows = self.histories
        return replace(rows, end=rows.start) if self.includes_repeats else rows

    def __len__(self) -> int:
        return len(self.histories)

    def take(self, rows: IntArray | slice) -> Self:
        arrays = {name: getattr(self, name)[rows] for name in ("negatives", "targets", "is_scored")}
        return replace(self, histories=self.histories.take(rows), **arrays)

    def iterate_chunks(self, max_rows: int) -> Iterator["Queries"]:
        """Yield the scored rows, in order."""
        rows = np.flatnonzero(self.is_scored)
        lengths = (self.histories.end - self.histories.start)[rows]
        chunk_ids = np.arange(len(rows)) // max_rows + lengths.cumsum() // CHUNK_EVENTS
        for chunk_rows in np.split(rows, np.flatnonzero(np.diff(chunk_ids)) + 1):
            yield self.take(chunk_rows)

    def iterate_score_chunks(self, item_count: int) -> Iterator["Queries"]:
        return self.iterate_chunks(min(max(CHUNK_SCORES // item_count, 64), CHUNK_ROWS))

    def scatter_ranks(self, scored_ranks: NDArray[Any]) -> NDArray[Any]:
        """Return a record for each row, with zeros for the rows that are not scored."""
        ranks = np.zeros(len(self), RANKS)
        ranks[self.is_scored] = scored_ranks
        return ranks


@dataclass(frozen=True)
class Sequences:
    """The training rows, as one history for each user.

    Attributes:
        users: The users' training histories.
        uncut: The same histories, including the items that the split withholds as new.
        popularity: Each catalogue item's number of training rows.
        catalogue: The items' ids, titles and attributes. An item's index is its row here.
        known: The index of the first item that has no training row.
        basket_start: For each index of `users.items`, the index at which its basket begins.
        uncut_basket_start: The same for `uncut.items`.
    """

    users: Histories
    uncut: Histories
    popularity: IntArray
    catalogue: pa.Table
    known: int
    basket_start: IntArray
    uncut_basket_start: IntArray


def find_target_ranges(windows: Histories, basket_start: IntArray) -> tuple[IntArray, IntArray]:
    """For each window, the range of events whose basket begins in it, after its first item."""
    first, last = np.searchsorted(basket_start, [windows.start + 1, windows.end])
    return first, last


def _group_by_user(events: Timeline) -> Histories:
    start = np.unique(events.start)
    return Histories(events.get_column("entry"), start, np.append(start[1:], len(events.start)))


def _read_exported_candidates(split: Path) -> pa.Table:
    """Return a line for each sampled negative of each test row."""
    negatives = read_candidates(split, "test")
    negatives = negatives.reshape(len(negatives), -1)
    rows = read_partition(split, "test", "row")["row"].take(np.nonzero(negatives)[0])
    items = read_catalogue(split)["item"].take(negatives[negatives > 0])
    return pa.table({"row": rows, "item": items})


def compute_ndcg_loss(ranks: NDArray[Any], protocol: str = "full") -> float:
    """Return 1 - NDCG under `protocol`. Without a cutoff it has a much lower variance."""
    above, tied = ranks[f"{protocol}:above"], ranks[f"{protocol}:tied"]
    return float(1 - compute_expected_gains(above, tied, lambda rank: 1 / np.log2(rank + 1)).mean())


def rank_queries(
    score_histories: ModelFunction[Histories], queries: Queries, item_count: int
) -> NDArray[Any]:
    """Return a record of `RANKS` for each row."""
    ranks = [
        rank_chunk(score_histories(chunk.histories), chunk)
        for chunk in queries.iterate_score_chunks(item_count)
    ]
    return queries.scatter_ranks(np.concatenate(ranks))


def rank_chunk(scores: Scores, chunk: Queries) -> NDArray[Any]:
    """Overwrites `scores`."""
    scores, hidden = np.require(scores, requirements=["C", "W"]), chunk.hidden_items
    return rank_targets(
        scores, hidden.items, hidden.start, hidden.end, chunk.targets, chunk.sampled_sets
    )


class NextItemTask(CatalogueTask[Sequences, Queries, Histories]):
    def load_training_data(self, split: Path) -> Sequences:
        train, uncut = Timeline.from_split(split, "train"), Timeline.from_split(split, "uncut")
        return Sequences(
            _group_by_user(train),
            _group_by_user(uncut),
            read_popularity(split),
            read_catalogue(split),
            count_ids(split, "item"),
            train.basket_start,
            uncut.basket_start,
        )

    def load_queries(self, split: Path, partition: Partition, leak: bool = False) -> Queries:
        return Queries.from_timeline(split, partition, Timeline.from_split(split, partition))

    def get_output_shape(self, inputs: Histories, training: Sequences) -> tuple[int, ...]:
        return len(inputs), len(training.popularity)

    def predict(
        self, model: ModelFunction[Histories], queries: Queries, training: Sequences
    ) -> NDArray[Any]:
        # The model receives a copy without the targets.
        return rank_queries(
            lambda rows: model(rows.copy_events()), queries, len(training.popularity)
        )

    def create_validation_loss[Q: Queries](self, split: Path, queries: Q) -> tuple[Q, LossFunction]:
        rows = np.flatnonzero(queries.is_scored)
        return queries.take(rows[:: math.ceil(len(rows) / STOPPING_ROWS)]), compute_ndcg_loss

    def import_predictions(self, split: Path, predictions: ImportedPredictions) -> NDArray[Any]:
        """The items that a row does not list tie at the last rank."""
        queries, training = self.load_queries(split, "test"), self.load_training_data(split)
        table = predictions.to_matrix((len(queries), len(training.catalogue)))
        table, end = table[np.flatnonzero(queries.is_scored)], 0

        def read_next_scores(chunk: Histories) -> Scores:
            nonlocal end
            end += len(chunk)
            return np.asarray(table[end - len(chunk) : end].toarray())

        return self.predict(read_next_scores, queries, training)

    def build_queries(
        self, pairs: histories.Queries, contexts: IntArray, training: Sequences
    ) -> Histories:
        return Histories(pairs.event_item, pairs.start, pairs.end)

    def adapt_to_list_models(self) -> Task[Any, Any, Any]:
        from recproof.tasks.next_item.list_adapter import ListAdapter

        return ListAdapter()

    def export_split(self, split: Path) -> dict[str, Callable[[], pa.Table]]:
        return {"candidates": partial(_read_exported_candidates, split)}


TASK = NextItemTask()
