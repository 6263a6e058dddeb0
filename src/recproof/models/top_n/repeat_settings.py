"""The settings that buy-again and its blend share."""

from pydantic import Field, PositiveFloat

from recproof.models.list_settings import ListSettings

REPEAT_GRID = {
    "half_life": [1.0, 3.0, 10.0, 30.0, 100.0, 1000.0],
    "weight_exponent": [0.0, 0.25, 0.5, 1.0],
}


class RepeatSettings(ListSettings):
    is_deterministic = True
    needs_repeats = True

    half_life: PositiveFloat = 30.0
    """The number of later baskets after which an event counts half."""
    weight_exponent: float = Field(0.25, ge=0, le=1)
    """An event counts as its weight to this power. 0 ignores quantities."""
