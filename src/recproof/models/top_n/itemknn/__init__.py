"""ItemKNN (Deshpande and Karypis, 2004): summed cosines to the user's items, with shrinkage."""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt

from recproof.models.top_n.matrix_settings import RECENCY_GRID, RECENCY_SPACE, MatrixSettings
from recproof.training.spaces import LogBetween


class Settings(MatrixSettings):
    display_name = "ItemKNN"
    is_deterministic = True
    space = {
        "neighbours": [20, 50, 100, 200, 400, 800],
        "shrinkage": LogBetween(1, 1000),
        "weighting": ["none", "tfidf", "bm25"],
        **RECENCY_SPACE,
    }
    quick_space = {"shrinkage": [0.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0]} | RECENCY_GRID

    neighbours: PositiveInt = 200
    """The number of most similar items that are kept for each item."""
    shrinkage: NonNegativeFloat = 30.0
    """Added to the cosine's denominator, which lowers the similarities of rare items."""
    weighting: Literal["none", "tfidf", "bm25"] = "tfidf"
    """The weighting of an item's users. `tfidf` and `bm25` discount users with many items."""
