"""Scores users and items with a model of any task."""

from functools import cached_property
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recproof.data.events import IntArray, compute_offsets, expand_ranges
from recproof.data.splitting.storage import UNKNOWN
from recproof.models.list_settings import ListSettings
from recproof.models.runs import Run
from recproof.serving.user_histories import UserHistories
from recproof.tasks.histories import Queries
from recproof.tasks.registry import get_task_spec

# Models keep caches and set process-wide arithmetic flags, so their calls are serialised.
MODEL_LOCK = RLock()
NEIGHBOUR_COUNT = 20
# `select_top_items` takes up to k steps to insert an item. Above this k, a sort is faster.
MAX_INSERTION_K = 100


def find_top_items(scores: NDArray[np.floating], k: int) -> NDArray[np.integer]:
    """Return each row's `k` best column indices. The lower index wins a tie, and 0 pads a row."""
    # Loading the compiled kernel takes longer than selecting from a single row.
    if k <= MAX_INSERTION_K and len(scores) > 1:
        from recproof.evaluation.ranks import select_top_items

        return select_top_items(scores, k)
    top_indices = np.zeros((len(scores), k), np.int64)
    for row_index, row in enumerate(scores):
        candidates = np.flatnonzero((row >= np.partition(row, -k)[-k]) & (row > -np.inf))
        indices = candidates[np.argsort(-row[candidates], kind="stable")[:k]]
        top_indices[row_index, : len(indices)] = indices
    return top_indices


class Scorer:
    def __init__(self, run: Run, user_histories: UserHistories) -> None:
        self.run, self.user_histories = run, user_histories
        self.task, self.training = run.task, run.training
        self.item_count = self.task.count_scorable_items(
            run.training, len(user_histories.catalogue)
        )
        spec = get_task_spec(run.settings.task)
        self.uses_histories = spec.uses_histories or spec.folds_in_histories

    def _compute_outputs(self, queries: Any) -> NDArray[np.floating]:
        with MODEL_LOCK:
            return self.run.compute_outputs(queries)

    def score_pairs(self, pairs: Queries, contexts: IntArray) -> NDArray[np.float64]:
        return self.task.score_pairs(self._compute_outputs, pairs, contexts, self.training)

    def score_all_items(self, users: Queries, contexts: IntArray) -> NDArray[np.floating]:
        """Return unclipped scores of shape `(len(users), item_count)`."""
        scores = self.task.score_all_items(
            self._compute_outputs, users, contexts, self.training, self.item_count
        )
        for row in np.flatnonzero(self.needs_neighbours(users)):
            neighbours, weights = self._find_neighbours(users.take([row]))
            if len(weights):
                scores[row] = weights @ self.score_all_items(neighbours, contexts) / weights.sum()
        return scores

    def needs_neighbours(self, users: Queries) -> NDArray[np.bool_]:
        """A model that reads no history cannot score a new user, so similar users substitute."""
        has_events = users.end > users.start
        return np.asarray((users.user == UNKNOWN) & has_events & (not self.uses_histories))

    def find_cold_users(self, users: Queries) -> NDArray[np.bool_]:
        is_cold = np.asarray(users.start == users.end)
        if isinstance(self.run.settings, ListSettings) and users.event_weight is not None:
            # A list model reads no event of weight 0.
            indices, offsets = expand_ranges(users.start, users.end)
            is_cold = np.diff(compute_offsets(users.event_weight[indices] > 0)[offsets]) == 0
        for row in np.flatnonzero(self.needs_neighbours(users)):
            is_cold[row] = not len(self._find_neighbours(users.take([row]))[1])
        return is_cold

    def _build_preference_matrix(self, users: Queries) -> csr_array:
        indices, offsets = expand_ranges(users.start, users.end)
        preferences = self.task.compute_preferences(users.event_rating[indices], self.training)
        shape = (len(users), len(self.user_histories.catalogue))
        return csr_array((preferences, users.event_item[indices], offsets), shape)

    @cached_property
    def _neighbour_index(self) -> tuple[Queries, csr_array, NDArray[np.floating]]:
        """The users with training rows, their preferences, and the norms of those."""
        all_users = self.user_histories.all_users
        training_users = all_users.take(np.flatnonzero(all_users.user))
        preferences = self._build_preference_matrix(training_users)
        return training_users, preferences, np.sqrt(preferences.power(2).sum(1)) + 1e-9

    def _find_neighbours(self, user: Queries) -> tuple[Queries, NDArray[np.floating]]:
        training_users, preferences, norms = self._neighbour_index
        similarities = preferences @ self._build_preference_matrix(user).toarray()[0] / norms
        nearest = np.argsort(-similarities, kind="stable")[:NEIGHBOUR_COUNT]
        nearest = nearest[similarities[nearest] > 0]
        return training_users.take(nearest), similarities[nearest]
