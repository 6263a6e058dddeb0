"""The settings that all models of the user-item matrix share."""

from typing import Literal

from pydantic import NonNegativeFloat

from recproof.models.list_settings import ListSettings
from recproof.training.spaces import Space

RECENCY_GRID = {"recency": [0.0, 0.25, 0.5, 1.0, 2.0]}
RECENCY_SPACE: Space = {"recency": RECENCY_GRID["recency"]}


class MatrixSettings(ListSettings):
    uses_torch = False
    prediction_settings = ("recency",)

    counts: Literal["log", "binary"] = "log"
    """A user-item pair's value: log(1 + its summed weight), scaled to a mean of 1, or always 1."""
    recency: NonNegativeFloat = 0.0
    """In scoring, an event with n later baskets is weighted by (1 + n) to the power -`recency`."""
