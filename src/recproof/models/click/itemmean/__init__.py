"""ItemMean: the fraction of an item's training labels that are 1, for every user."""

from pydantic import PositiveFloat

from recproof.models.click_settings import ClickSettings
from recproof.training.spaces import LogBetween


class Settings(ClickSettings):
    display_name = "ItemMean"
    uses_torch = False
    space = {"prior_rows": LogBetween(1, 100)}

    prior_rows: PositiveFloat = 5
    """Smoothing: the number of pseudo-rows per item that have the global click rate."""
