"""Looks up external ids."""

import numpy as np

from recproof.data.custom.identifiers import Strings, find_id_indices
from recproof.data.events import IntArray

# Arrow hashes all known ids on each call, so a dictionary is faster for up to this many ids.
MAX_DICTIONARY_LOOKUPS = 1000


class IdIndex:
    def __init__(self, known_ids: Strings, unknown_index: int) -> None:
        self._known_ids, self._unknown_index = known_ids, unknown_index
        self._indices = {value: index for index, value in enumerate(known_ids.to_pylist())}

    def get_indices(self, ids: Strings) -> IntArray:
        """Return each id's index in `known_ids`, or `unknown_index`."""
        if len(ids) <= MAX_DICTIONARY_LOOKUPS:
            values = ids.to_pylist()
            # Only an id with a decimal point has a second spelling, such as `1.0` for `1`.
            if all(value in self._indices or "." not in str(value) for value in values):
                return np.array([self._indices.get(v, self._unknown_index) for v in values], int)
        indices = find_id_indices(ids, self._known_ids).fill_null(self._unknown_index)
        return np.asarray(indices.to_numpy(), np.int64)
