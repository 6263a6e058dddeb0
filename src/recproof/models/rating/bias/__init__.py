"""Bias: r = μ + b_u + b_i, with a ridge penalty on each bias."""

from pydantic import PositiveFloat

from recproof.models.settings import StandardizedSettings
from recproof.training.spaces import PENALTIES, PENALTY_GRID


class Settings(StandardizedSettings):
    display_name = "Bias"
    uses_torch = False
    space = PENALTIES
    quick_space = dict.fromkeys(PENALTIES, PENALTY_GRID)

    user_penalty: PositiveFloat = 10.0
    """The L2 penalty on user biases."""
    item_penalty: PositiveFloat = 5.0
    """The L2 penalty on item biases."""
