"""A user's or an item's training reviews, joined into one document."""

import numpy as np

from recproof.data.events import IntArray
from recproof.models.kernels.documents import concatenate_reviews
from recproof.pretraining.corpus import Texts


class Documents:
    """Concatenates an id's reviews on demand, newest first, up to `max_length` words."""

    def __init__(
        self, reviews: Texts, ids: IntArray, id_count: int, time: IntArray, max_length: int
    ) -> None:
        self.reviews, self.max_length = reviews, max_length
        self.order = np.lexsort((-time, ids))
        self.bounds = np.searchsorted(ids[self.order], np.arange(id_count + 1))

    def join_reviews(
        self, ids: IntArray, excluded_rows: IntArray | None = None, prefixes: Texts | None = None
    ) -> Texts:
        """Document `n` is `prefixes[n]`, then the reviews of `ids[n]` but `excluded_rows[n]`."""
        if excluded_rows is None:
            excluded_rows = np.full(len(ids), -1)
        if prefixes is None:
            prefixes = Texts(np.empty(0, np.int32), np.zeros(len(ids) + 1, np.int64))
        reviews = (self.reviews.tokens, self.reviews.offsets, self.order, self.bounds)
        return Texts(
            *concatenate_reviews(
                *reviews, ids, excluded_rows, prefixes.tokens, prefixes.offsets, self.max_length
            )
        )
