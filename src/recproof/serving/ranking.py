"""Builds top-k lists from a run's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recproof.core.artifacts import read_record
from recproof.data.events import IntArray, expand_ranges
from recproof.data.splitting.repeats import read_repeat_rule
from recproof.data.splitting.storage import UNKNOWN
from recproof.models.registry import get_run_settings_class
from recproof.models.runs import Run
from recproof.serving.saved_model import list_verified_artifacts
from recproof.serving.scoring import MODEL_LOCK, Scorer, find_top_items
from recproof.serving.user_histories import UserHistories
from recproof.tasks.histories import Queries

BY_MODEL, BY_LIST_MODEL, BY_NEIGHBOURS = "model", "list model", "similar users"
BY_POPULARITY, BY_COOCCURRENCE, BY_RERANKING = "popularity", "co-occurrence", "reranked list model"
# The number of scores in one batch. A pointwise model builds a query for each score.
BATCH_SCORES, POINTWISE_BATCH_SCORES = 2**22, 2**20
# Added to the cosine's denominator, so that a rare item with one shared user does not rank first.
COSINE_SHRINKAGE = 10


@dataclass(frozen=True)
class TopLists:
    """One element for each listed item, sorted by `rows` and then by `ranks`."""

    rows: NDArray[np.integer]
    ranks: NDArray[np.integer]
    items: IntArray
    scores: NDArray[np.float64]
    # One element for each row.
    row_basis: NDArray[np.str_]


class Ranker:
    """A run with its users' histories. The constructor reads all that a request needs."""

    def __init__(self, directory: Path, basis: str = BY_MODEL) -> None:
        # Raises on a damaged file, before anything is read from it.
        list_verified_artifacts(directory)
        self.directory, self.basis, self.run = directory, basis, Run.open(directory)
        record = read_record(directory)
        self.model_name: str = record["settings"]["name"]
        class_attributes = vars(get_run_settings_class(record))
        self.display_name: str = class_attributes.get("display_name", self.model_name)
        self.user_histories = UserHistories(self.run.split, self.run.task.uses_labels)
        self.scorer = Scorer(self.run, self.user_histories)
        self.includes_repeats = read_repeat_rule(self.run.split).includes_repeats
        self._popularity_order = np.argsort(-self.user_histories.popularity, kind="stable")
        score_count = BATCH_SCORES if self.run.task.scores_item_lists else POINTWISE_BATCH_SCORES
        self.batch_size = max(score_count // self.scorer.item_count, 1)

    def order_columns(self, item_mask: NDArray[np.bool_]) -> IntArray:
        """Return the padding item, and then the allowed items by descending popularity.

        The earlier column wins a tie, so the more popular item does.
        """
        return np.append(UNKNOWN, self._popularity_order[item_mask[self._popularity_order]])

    def build_top_lists(
        self,
        histories: Queries,
        hidden: Sequence[Queries],
        columns: IntArray,
        k: int,
        contexts: IntArray,
        includes_repeats: bool,
    ) -> TopLists:
        """Rank `columns` for each history, without the items of the same row of each `hidden`."""
        is_cold = self.scorer.find_cold_users(histories)
        scores = self._score_columns(histories, is_cold, columns, contexts)
        column_indices = np.zeros(len(self.user_histories.catalogue), np.int64)
        column_indices[columns] = np.arange(len(columns))
        for events in hidden:
            indices, offsets = expand_ranges(events.start, events.end)
            rows = np.arange(len(events)).repeat(np.diff(offsets))
            if includes_repeats and events.event_weight is not None:
                is_negative = events.event_weight[indices] == 0
                rows, indices = rows[is_negative], indices[is_negative]
            scores[rows, column_indices[events.event_item[indices]]] = -np.inf
        basis = np.where(self.scorer.needs_neighbours(histories), BY_NEIGHBOURS, self.basis)
        lists = _select_lists(scores, columns, k, np.where(is_cold, BY_POPULARITY, basis))
        clipped_scores = self.run.task.clip_scores(lists.scores, self.run.training)
        np.copyto(lists.scores, clipped_scores, where=~is_cold[lists.rows])
        return lists

    def find_similar_items(self, item: int, columns: IntArray, k: int) -> TopLists:
        with MODEL_LOCK, self.run.model.configure_arithmetic():
            scores, basis = self.run.model.score_similar_items(np.array([item])), self.basis
        if scores is None:
            scores, basis = self._compute_cosines(item), BY_COOCCURRENCE
        scores = np.where(columns == item, -np.inf, scores[:, columns])
        return _select_lists(scores, columns, k, np.array([basis]))

    def build_table(self, ids: dict[str, pa.Array], lists: TopLists) -> pa.Table:
        """`ids` has one column, with a value for each row of `lists`."""
        catalogue, scores = self.user_histories.catalogue, lists.scores
        rounded_scores = scores.clip(-(2**53), 2**53).round(6)
        return pa.table(
            {
                **{name: values.take(lists.rows) for name, values in ids.items()},
                "rank": lists.ranks,
                "item": catalogue["item"].take(lists.items),
                "title": catalogue["title"].take(lists.items).fill_null(""),
                "score": np.where(np.abs(scores) < 2**53, rounded_scores, scores),
                "basis": pa.array(lists.row_basis, pa.string()).take(lists.rows),
            }
        )

    def _score_columns(
        self, histories: Queries, is_cold: NDArray[np.bool_], columns: IntArray, contexts: IntArray
    ) -> NDArray[np.floating]:
        popularity = self.user_histories.popularity
        if is_cold.all():
            return np.tile(popularity[columns].astype(np.float64), (len(histories), 1))
        scores = self.scorer.score_all_items(histories.take(~is_cold), contexts)
        scores = scores.take(columns, axis=1, mode="clip")
        scores[:, np.flatnonzero(columns >= self.scorer.item_count)] = -np.inf
        if not is_cold.any():
            return scores
        all_scores = np.empty((len(histories), len(columns)), scores.dtype)
        all_scores[~is_cold], all_scores[is_cold] = scores, popularity[columns]
        return all_scores

    @cached_property
    def _item_users(self) -> csr_array:
        """The binary matrix of positive events, of shape (items, users)."""
        users, is_positive = self.user_histories.all_users, self.user_histories.is_positive
        user_indices = np.arange(len(users)).repeat(users.end - users.start)[is_positive]
        pairs = users.event_item[is_positive], user_indices
        shape = len(self.user_histories.catalogue), len(users)
        return csr_array((np.ones(len(user_indices), bool), pairs), shape).astype(np.float32)

    def _compute_cosines(self, item: int) -> NDArray[np.floating]:
        """Return one row of cosines between user sets, with `-inf` for disjoint sets."""
        shared_counts = self._item_users @ self._item_users[[item]].toarray()[0]
        norms = np.sqrt(np.diff(self._item_users.indptr))
        cosines = shared_counts / (norms * norms[item] + COSINE_SHRINKAGE)
        return np.where(shared_counts > 0, cosines, -np.inf)[None]


def _select_lists(
    scores: NDArray[np.floating], columns: IntArray, k: int, row_basis: NDArray[np.str_]
) -> TopLists:
    scores[:, 0] = -np.inf
    top_columns = find_top_items(scores, min(k, len(columns)))
    rows, positions = np.nonzero(top_columns)
    indices = top_columns[rows, positions]
    top_scores = scores[rows, indices].astype(np.float64)
    return TopLists(rows, positions + 1, columns[indices], top_scores, row_basis)
