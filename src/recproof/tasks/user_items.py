"""The data types of list models, which the top-n and next-item tasks both provide."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.events import IntArray, expand_ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class UserItems:
    """Users' events, oldest first. Row `n` has the events `offsets[n]:offsets[n + 1]`.

    Attributes:
        user: Each row's user index, which is 0 for a user without a training row.
        offsets: The index of each row's first event, and then the number of events.
        items: Each event's item, as an index into the catalogue. An item can repeat.
        weights: Each event's positive weight, such as a quantity. The default is 1.
        ages: For each event, the number of later baskets in its row. All are 0 without an order.
    """

    user: IntArray
    offsets: IntArray
    items: IntArray
    weights: NDArray[np.float32]
    ages: IntArray

    def __len__(self) -> int:
        return len(self.user)

    def take(self, rows: IntArray | slice) -> "UserItems":
        """Return a copy with only `rows`."""
        events, offsets = expand_ranges(self.offsets[:-1][rows], self.offsets[1:][rows])
        arrays = (self.items[events], self.weights[events], self.ages[events])
        return UserItems(self.user[rows], offsets, *arrays)

    def to_matrix(self, item_count: int) -> "csr_array":
        """Return the summed weights, of shape (rows, `item_count`). Later items are dropped."""
        from scipy.sparse import csr_array

        rows, mask = np.arange(len(self)).repeat(np.diff(self.offsets)), self.items < item_count
        indices = rows[mask].astype(np.int32), self.items[mask].astype(np.int32)
        return csr_array((self.weights[mask], indices), (len(self), item_count))


@dataclass(frozen=True)
class Interactions:
    """The training rows of a list model.

    Attributes:
        users: Row `n` is the user with index `n`. Row 0, the unknown user, is empty.
        popularity: Each catalogue item's number of training rows.
        catalogue: The items' ids, titles and attributes. An item's index is its row here.
        known: The index of the first item that has no training row.
    """

    users: UserItems
    popularity: IntArray
    catalogue: pa.Table
    known: int
