"""RP3beta (Paudel et al., 2016): a three-step random walk, divided by popularity to a power."""

from pydantic import NonNegativeFloat, PositiveInt

from recproof.models.top_n.matrix_settings import RECENCY_GRID, RECENCY_SPACE, MatrixSettings
from recproof.training.spaces import Between


class Settings(MatrixSettings):
    display_name = "RP3beta"
    is_deterministic = True
    space = {
        "neighbours": [20, 50, 100, 200, 400, 800],
        "alpha": Between(0.2, 1.2),
        "beta": Between(0, 0.8),
        **RECENCY_SPACE,
    }
    quick_space = {"beta": [0.0, 0.15, 0.3, 0.45, 0.6, 0.75]} | RECENCY_GRID

    neighbours: PositiveInt = 200
    """The number of most probable destination items that are kept for each item."""
    alpha: NonNegativeFloat = 0.7
    """The exponent of the transition probabilities."""
    beta: NonNegativeFloat = 0.3
    """A score is divided by the item's number of users to this power."""
