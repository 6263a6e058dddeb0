"""EASE (Steck, 2019): a ridge regression of each item on all other items."""

from pydantic import PositiveFloat, PositiveInt

from recproof.models.top_n.matrix_settings import RECENCY_GRID, RECENCY_SPACE, MatrixSettings
from recproof.training.spaces import LogBetween


class Settings(MatrixSettings):
    display_name = "EASE"
    is_deterministic = True
    space = {"penalty": LogBetween(5, 5000)} | RECENCY_SPACE
    quick_space = {"penalty": [3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0, 1e4]} | RECENCY_GRID
    # The inversion's time is cubic in this size.
    quick_limits = {"max_gram_size": 6000}

    penalty: PositiveFloat = 300.0
    """The L2 penalty on the item-item weights."""
    max_gram_size: PositiveInt = 20_000
    """The model is skipped if the numbers of users and of items both exceed this."""

    def get_skip_reason(self, user_count: int, item_count: int) -> str:
        if (size := min(user_count, item_count)) <= self.max_gram_size:
            return ""
        return (
            f"{user_count:,} users and {item_count:,} items both exceed ease.max_gram_size = "
            f"{self.max_gram_size:,}: the Gram matrix would take {4 * size**2 / 1e9:.1f} GB, "
            "and its inversion cubic time"
        )
