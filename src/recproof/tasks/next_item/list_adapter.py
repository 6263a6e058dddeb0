"""Runs a list model as a row of the next-item task."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.data.splitting.storage import Partition
from recproof.evaluation.ranks import Scores
from recproof.tasks.base import ImportedPredictions, LossFunction, ModelFunction
from recproof.tasks.list_task import EventArrays, ListTask, read_events
from recproof.tasks.next_item.runtime import TASK, Histories, Queries, rank_queries
from recproof.tasks.user_items import Interactions, UserItems


@dataclass(frozen=True)
class ListQueries(Queries):
    """Next-item queries, with the weight, basket and user of each event of `histories.items`."""

    events: EventArrays
    event_users: IntArray

    def build_user_items(self, rows: Histories) -> UserItems:
        return self.events.select_rows(self.event_users[rows.start], rows.start, rows.end)


class ListAdapter(ListTask[ListQueries]):
    def load_queries(self, split: Path, partition: Partition, leak: bool = False) -> ListQueries:
        timeline, events = read_events(split, partition)
        queries = Queries.from_timeline(split, partition, timeline)
        return ListQueries(**vars(queries), events=events, event_users=timeline.get_column("user"))

    def predict(
        self, model: ModelFunction[UserItems], queries: ListQueries, training: Interactions
    ) -> NDArray[Any]:
        def score_histories(rows: Histories) -> Scores:
            return model(queries.build_user_items(rows))

        return rank_queries(score_histories, queries, len(training.popularity))

    def create_validation_loss(
        self, split: Path, queries: ListQueries
    ) -> tuple[ListQueries, LossFunction]:
        return TASK.create_validation_loss(split, queries)

    def import_predictions(self, split: Path, predictions: ImportedPredictions) -> NDArray[Any]:
        return TASK.import_predictions(split, predictions)
