"""ConvMF+ (Kim et al., 2016): PMF with a CNN on reviews as the prior mean of item vectors."""

from pydantic import PositiveFloat, PositiveInt

from recproof.core.settings import Probability
from recproof.models.text_settings import TextPriorSettings, WordVectorSettings
from recproof.training.spaces import DROPOUT, PENALTIES


class Settings(WordVectorSettings, TextPriorSettings):
    display_name = "ConvMF+"
    uses_torch = True
    min_gpu_rows = 5_000
    space = PENALTIES | {"dropout": DROPOUT}

    epochs: PositiveInt = 50
    patience: PositiveInt = 5
    factors: PositiveInt = 20
    user_penalty: PositiveFloat = 40.0
    item_penalty: PositiveFloat = 20.0
    windows: tuple[PositiveInt, ...] = (3, 4, 5)
    """The filter widths, in words."""
    kernels: PositiveInt = 100
    """Filters per width."""
    hidden: PositiveInt = 200
    """The width of the hidden layer after the CNN."""
    dropout: Probability = 0.2
    """The dropout rate of that layer."""
