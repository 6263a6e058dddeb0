"""MF: r = u·v by alternating least squares, with a penalty that grows with the rating count."""

from pydantic import Field, PositiveFloat, PositiveInt

from recproof.models.settings import StandardizedSettings
from recproof.training.spaces import Between, LogBetween


class Settings(StandardizedSettings):
    display_name = "MF"
    uses_torch = False
    space = {
        "penalty": LogBetween(0.05, 200),
        "count_exponent": Between(0, 1),
        "factors": [5, 10, 25, 50],
    }
    quick_starts = [
        {"penalty": penalty, "count_exponent": exponent}
        for penalty, exponent in ((1.0, 1.0), (0.1, 1.0), (30.0, 0.0), (12.0, 0.0), (3.0, 0.0))
    ]

    epochs: PositiveInt = 50
    factors: PositiveInt = 25
    """The dimension of user and item vectors."""
    penalty: PositiveFloat = 10.0
    """The L2 penalty on a user's or item's vector that has one rating."""
    count_exponent: float = Field(1.0, ge=0, le=1)
    """The penalty is multiplied by this power of the vector's rating count."""
