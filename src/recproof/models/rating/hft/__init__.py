"""HFT (McAuley and Leskovec, 2013): biased MF whose item factors also give the reviews' topics."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from recproof.models.text_settings import BagOfWordsSettings
from recproof.training.spaces import LogBetween


class Settings(BagOfWordsSettings):
    display_name = "HFT"
    uses_torch = False
    space = {
        "text_weight": LogBetween(0.01, 1),
        **dict.fromkeys(
            ["factor_penalty", "user_bias_penalty", "item_bias_penalty"], LogBetween(1, 100)
        ),
    }
    quick_starts = [{"factor_penalty": penalty} for penalty in (10.0, 3.0)]

    epochs: PositiveInt = 30
    factors: PositiveInt = 10
    """The dimension of user and item vectors, which is also the number of topics."""
    text_weight: PositiveFloat = 0.1
    """The weight of the reviews' log-likelihood relative to the squared error."""
    factor_penalty: NonNegativeFloat = 30.0
    """The L2 penalty on user and item vectors."""
    user_bias_penalty: NonNegativeFloat = 10.0
    """The L2 penalty on user biases."""
    item_bias_penalty: NonNegativeFloat = 5.0
    """The L2 penalty on item biases."""
    steps: PositiveInt = 10
    """L-BFGS iterations per epoch."""
