"""Scores of a user's own items, by frequency and recency."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array

from recproof.models.top_n.repeat_settings import RepeatSettings
from recproof.tasks.user_items import UserItems


def compute_repeat_scores(users: UserItems, item_count: int, settings: RepeatSettings) -> coo_array:
    """Return each row's decayed item counts, divided by the row's maximum."""
    decay = np.exp2(-(users.ages / settings.half_life).clip(max=100))
    weights = users.weights**settings.weight_exponent * decay
    cells = replace(users, weights=weights).to_matrix(item_count).tocoo()
    maxima = np.zeros(len(users))
    np.maximum.at(maxima, cells.row, cells.data)
    cells.data /= maxima[cells.row]
    return cells
