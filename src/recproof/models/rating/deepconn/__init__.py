"""DeepCoNN (Zheng, Noroozi and Yu, 2017): two text CNNs joined by a factorization machine."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from recproof.core.settings import Probability
from recproof.models.text_settings import WordVectorSettings
from recproof.training.settings import OptimizerSettings
from recproof.training.spaces import DROPOUT, LogBetween


class Settings(WordVectorSettings, OptimizerSettings):
    display_name = "DeepCoNN"
    uses_torch = True
    min_gpu_rows = 5_000
    space = {
        "learning_rate": LogBetween(3e-4, 1e-2),
        "dropout": DROPOUT,
        "weight_decay": LogBetween(1e-7, 1e-3),
    }

    epochs: PositiveInt = 30
    patience: PositiveInt = 4
    optimiser: Literal["adam", "rmsprop"] = "rmsprop"
    learning_rate: PositiveFloat = 0.002
    batch_size: PositiveInt = 100
    average_weights: bool = True
    kernels: PositiveInt = 100
    """Filters per tower."""
    window: PositiveInt = 3
    """The filter width, in words."""
    factors: PositiveInt = 50
    """The output dimension of each tower."""
    dropout: Probability = 0.2
    """The dropout rate of the towers' outputs."""
    fm_rank: PositiveInt = 8
    """The rank of the factorization machine."""
    user_tower: Literal["text", "id"] = "text"
    """Encode the user's reviews, or learn one vector per user id."""
    item_tower: Literal["text", "id"] = "text"
    """Encode the item's reviews, or learn one vector per item id."""
    head: Literal["fm", "dot"] = "fm"
    """Combine the towers with a factorization machine or a dot product."""
    target_review: Literal["neither", "training", "both"] = "neither"
    """The rows whose inputs include the target review: none, training rows, or test rows too."""

    @property
    def leaks(self) -> bool:
        return self.target_review == "both"
