from typing import Any

import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.evaluation.ranks import (
    SAMPLED_SETS,
    Scores,
    hide_seen,
    select_top_items,
)
from recproof.models.base import ModelContext
from recproof.models.next_item.adjusted_backbone import AdjustedBackbone
from recproof.models.next_item.reranking import Settings
from recproof.tasks.next_item import Histories, Queries, Sequences
from recproof.tasks.next_item.runtime import rank_chunk


class Model(AdjustedBackbone):
    def __init__(
        self, settings: Settings, training: Sequences, model_context: ModelContext
    ) -> None:
        super().__init__(settings, model_context)
        self.popularity, self.pool = training.popularity, settings.pool
        self.custom_ranker = self.rank_queries

    def rerank_pool(self, scores: Scores, unseen: Scores, items: IntArray) -> Scores:
        """Permute the best of `unseen` within `scores`, so that the other columns keep their ranks.

        `items` has each cell's item. Column 0 is padding.
        """
        top_columns = select_top_items(unseen, min(self.pool, scores.shape[1]))
        rows, positions = np.nonzero(top_columns)
        columns = top_columns[rows, positions]
        order = np.lexsort((self.popularity[items[rows, columns]], rows))
        scores[rows, columns[order]] = scores[rows, columns]
        return scores

    def rerank_catalogue(self, scores: Scores, hidden: Histories) -> Scores:
        unseen = scores.copy()
        hide_seen(unseen, hidden.items, hidden.start, hidden.end)
        items = np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
        return self.rerank_pool(scores, unseen, items)

    def count_sampled_ranks(
        self, scores: Scores, targets: IntArray, negatives: IntArray
    ) -> tuple[IntArray, IntArray]:
        """Rerank each row's candidates, and count those above and tied with its target."""
        # In ascending order, a column does not reveal the target.
        items = np.sort(np.column_stack([np.zeros_like(targets), targets, negatives]))
        candidates = np.where(items > 0, np.take_along_axis(scores, items, 1), -np.inf)
        candidates = self.rerank_pool(candidates, candidates, items)
        target_scores = np.take_along_axis(
            candidates, (items == targets[:, None]).argmax(1)[:, None], 1
        )
        return (candidates > target_scores).sum(1), (candidates == target_scores).sum(1) - 1

    def rank_queries(self, queries: Queries) -> NDArray[Any]:
        """Each protocol has its own pool: the best of the candidates that it ranks."""
        chunks = []
        for chunk in queries.iterate_score_chunks(len(self.popularity)):
            scores = self.backbone.predict(chunk.histories.copy_events())
            ranks = rank_chunk(self.rerank_catalogue(scores.copy(), chunk.hidden_items), chunk)
            for name, negatives in zip(
                SAMPLED_SETS, chunk.sampled_sets.swapaxes(0, 1), strict=True
            ):
                counts = self.count_sampled_ranks(scores, chunk.targets, negatives)
                ranks[f"{name}:above"], ranks[f"{name}:tied"] = counts
            chunks.append(ranks)
        return queries.scatter_ranks(np.concatenate(chunks))

    def predict(self, queries: Histories) -> Scores:
        return self.rerank_catalogue(self.backbone.predict(queries), queries)
