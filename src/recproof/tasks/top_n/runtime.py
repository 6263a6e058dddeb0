"""The top-n task's queries, and how its models are ranked."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.events import IntArray, expand_ranges, filter_lists
from recproof.data.splitting.repeats import read_repeat_rule
from recproof.data.splitting.storage import Partition, read_catalogue, read_ids, read_partition
from recproof.tasks.base import ImportedPredictions, LossFunction, ModelFunction
from recproof.tasks.list_task import EventArrays, ListTask, read_events
from recproof.tasks.user_items import Interactions, UserItems

# These modules load numba, which serving one list does not need.
if TYPE_CHECKING:
    from recproof.evaluation.list_ranks import TargetRanks
    from recproof.evaluation.ranks import Scores

__all__ = ["TASK", "Interactions", "Queries", "UserItems"]

# The number of scores in one chunk, unless that is fewer than `MIN_CHUNK_USERS` rows.
CHUNK_SCORES, MIN_CHUNK_USERS = 2**22, 64
# The validation loss uses at most this many users, evenly spaced.
MAX_VALIDATION_USERS = 10_000
# A longer list than the main metric's lowers the variance, and still measures the top.
VALIDATION_CUTOFF = 20


@dataclass(frozen=True)
class Lists:
    """Concatenated lists. List `n` is `values[offsets[n]:offsets[n + 1]]`."""

    values: IntArray
    offsets: IntArray

    def take(self, rows: IntArray | slice) -> "Lists":
        indices, offsets = expand_ranges(self.offsets[:-1][rows], self.offsets[1:][rows])
        return Lists(self.values[indices], offsets)

    def get_list_indices(self) -> IntArray:
        """Return, for each value, the index of its list."""
        return np.arange(len(self.offsets) - 1).repeat(np.diff(self.offsets))


@dataclass(frozen=True)
class Queries:
    """A query for each user with a held-out row of positive weight.

    Attributes:
        histories: Each user's events in earlier partitions. A model receives only these.
        hidden_items: The items that are excluded from each user's ranking.
        target_rows: Each user's held-out rows of positive weight, as indices into the partition.
        row_items: The item of each row of the partition.
    """

    histories: UserItems
    hidden_items: Lists
    target_rows: Lists
    row_items: IntArray

    def __len__(self) -> int:
        return len(self.histories)

    def take(self, users: IntArray | slice) -> "Queries":
        lists = self.hidden_items.take(users), self.target_rows.take(users)
        return Queries(self.histories.take(users), *lists, self.row_items)

    def find_row_users(self) -> IntArray:
        """Return each row's index among the queries, or -1 if the row is no target."""
        users = np.full(len(self.row_items), -1)
        users[self.target_rows.values] = self.target_rows.get_list_indices()
        return users

    def collect_ranks(self, ranks: NDArray[Any]) -> "TargetRanks":
        """Group `ranks`, which has a record for each row of the partition, by user."""
        from recproof.evaluation.list_ranks import TargetRanks

        rows, users = self.target_rows.values, self.target_rows.get_list_indices()
        return TargetRanks.from_rows(users, self.row_items[rows], ranks[rows])


def _rank_queries(
    score_users: Callable[[slice], "Scores"], queries: Queries, item_count: int
) -> NDArray[Any]:
    """Return a `LIST_RANKS` record for each row of the partition. A non-target has zeros."""
    from recproof.evaluation.list_ranks import LIST_RANKS, rank_target_lists
    from recproof.evaluation.ranks import hide_seen

    ranks = np.zeros(len(queries.row_items), LIST_RANKS)
    chunk_size = max(CHUNK_SCORES // item_count, MIN_CHUNK_USERS)
    for first in range(0, len(queries), chunk_size):
        users = slice(first, first + chunk_size)
        scores = np.require(score_users(users), requirements=["C", "W"])
        hidden, rows = queries.hidden_items.take(users), queries.target_rows.take(users)
        hide_seen(scores, hidden.values, hidden.offsets[:-1], hidden.offsets[1:])
        ranks[rows.values] = rank_target_lists(scores, queries.row_items[rows.values], rows.offsets)
    return ranks


class TopNTask(ListTask[Queries]):
    def load_queries(self, split: Path, partition: Partition, leak: bool = False) -> Queries:
        timeline, events = read_events(split, partition)
        event_rows = np.full(len(events.items), -1)
        event_rows[timeline.row_indices] = np.arange(len(timeline.row_indices))
        is_history, is_positive = event_rows < 0, events.weights > 0
        is_target = ~is_history & is_positive
        if not is_target.any():
            raise RecproofError(f"no {partition} row has a rating of rating_threshold or more")
        start = np.unique(timeline.start[is_target])
        indices, offsets = expand_ranges(start, np.searchsorted(timeline.start, start, "right"))

        def select_values(values: IntArray, mask: NDArray[np.bool_]) -> Lists:
            return Lists(*filter_lists(values[indices], offsets, mask[indices]))

        is_hidden = is_history & ~(is_positive & read_repeat_rule(split).includes_repeats)
        history_events = EventArrays(events.items, events.weights * is_history, events.baskets)
        return Queries(
            history_events.select_rows(
                timeline.get_column("user")[start], start, start + np.diff(offsets)
            ),
            select_values(events.items, is_hidden),
            select_values(event_rows, is_target),
            events.items[timeline.row_indices],
        )

    def predict(
        self, model: ModelFunction[UserItems], queries: Queries, training: Interactions
    ) -> NDArray[Any]:
        return _rank_queries(
            lambda users: model(queries.histories.take(users)), queries, len(training.popularity)
        )

    def create_validation_loss(self, split: Path, queries: Queries) -> tuple[Queries, LossFunction]:
        sample = queries.take(slice(None, None, math.ceil(len(queries) / MAX_VALIDATION_USERS)))

        def compute_loss(ranks: NDArray[Any]) -> float:
            return float(1 - sample.collect_ranks(ranks).compute_ndcg(VALIDATION_CUTOFF).mean())

        return sample, compute_loss

    def import_predictions(self, split: Path, predictions: ImportedPredictions) -> NDArray[Any]:
        """A line applies to the user of its row. Omitted items tie at the last rank."""
        queries, item_count = self.load_queries(split, "test"), len(read_catalogue(split))
        users, values = queries.find_row_users()[predictions.row_indices], predictions.values
        _, first_lines, pair_indices = np.unique(
            users * item_count + predictions.items, return_index=True, return_inverse=True
        )
        predictions.reject_values(
            (values != values[first_lines][pair_indices]) & (users >= 0),
            "differs from an earlier line's prediction for the same user and item",
        )
        lines = first_lines[users[first_lines] >= 0]
        table = replace(
            predictions,
            row_indices=users[lines],
            values=values[lines],
            items=predictions.items[lines],
        ).to_matrix((len(queries), item_count))
        return _rank_queries(lambda chunk: table[chunk].toarray(), queries, item_count)

    def get_query_indices(self, split: Path) -> IntArray:
        return self.load_queries(split, "test").find_row_users()

    def export_split(self, split: Path) -> dict[str, Callable[[], pa.Table]]:
        def read_test_users() -> pa.Table:
            rows = self.load_queries(split, "test").target_rows
            table = read_partition(split, "test", "row", "owner")
            table = table.take(rows.values[rows.offsets[:-1]])
            user_ids = pa.array(read_ids(split, "owner")).take(table["owner"])
            return pa.table({"row": table["row"], "user": user_ids})

        return {"users": read_test_users}


TASK = TopNTask()
