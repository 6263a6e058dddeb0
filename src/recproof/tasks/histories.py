"""User-item pairs with each user's history: the click task's queries, and serving's requests."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray


@dataclass(frozen=True)
class Queries:
    """User-item pairs to predict. Row `n`'s history is the events `start[n]:end[n]`, oldest first.

    Attributes:
        user: Each row's user index, which is 0 for a user without a training row.
        item: Each row's item, as an index into the catalogue.
        start: The index of each row's first event.
        end: The index after each row's last event.
        event_item: The item of each event. The event arrays are shared by all rows.
        event_rating: The rating of each event, or NaN. In a click log it equals the label.
        is_click: Whether each event is a positive response. An unlabelled event counts as one.
        event_weight: Each event's weight for list models, which skip weight 0. None means 1.
        event_basket: An id that adjacent events of one basket share. With None, each event is a
            basket.
    """

    user: IntArray
    item: IntArray
    start: IntArray
    end: IntArray
    event_item: IntArray
    event_rating: NDArray[np.float32]
    is_click: NDArray[np.bool_]
    event_weight: NDArray[np.float32] | None = None
    event_basket: IntArray | None = None

    def __len__(self) -> int:
        return len(self.item)

    def take(self, rows: Any) -> Self:
        """Select `rows` by indices, a slice or a mask. The events are not copied."""
        names = ("user", "item", "start", "end")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})
