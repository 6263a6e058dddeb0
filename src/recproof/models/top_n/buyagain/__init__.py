"""Buy-again: the user's own items by frequency and recency, and then the popular items."""

from recproof.models.top_n.repeat_settings import REPEAT_GRID, RepeatSettings


class Settings(RepeatSettings):
    display_name = "Buy-again"
    uses_torch = False
    space = {**REPEAT_GRID}
    quick_space = REPEAT_GRID
