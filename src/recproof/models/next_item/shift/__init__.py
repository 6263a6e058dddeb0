"""Shift: a control that adds a function of popularity to a backbone's scores."""

from pydantic import Field, NonNegativeFloat

from recproof.models.sequence_settings import OnBackboneSettings
from recproof.training.spaces import LogBetween


class Settings(OnBackboneSettings):
    display_name = "Shift"
    uses_torch = True
    is_slow = True
    space = {"tail_shift": LogBetween(0.05, 8), "popularity_penalty": LogBetween(0.02, 2)}

    tail: float = Field(0.8, gt=0, lt=1)
    """The fraction of items, from the least popular, that form the tail."""
    tail_shift: NonNegativeFloat = 1.0
    """The constant that is added to each tail item's score."""
    popularity_penalty: NonNegativeFloat = 0.5
    """The multiple of log(1 + training rows) that is subtracted from each item's score."""
