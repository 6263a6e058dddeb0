"""CDL (Wang, Wang and Yeung, 2015): CTR with a denoising autoencoder in place of the topics."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from recproof.core.settings import Probability
from recproof.models.text_settings import BagOfWordsSettings, TextPriorSettings
from recproof.training.spaces import PENALTIES, LogBetween


class Settings(BagOfWordsSettings, TextPriorSettings):
    display_name = "CDL"
    uses_torch = True
    min_gpu_rows = float("inf")
    space = PENALTIES | {"reconstruction_weight": LogBetween(0.1, 100)}

    epochs: PositiveInt = 60
    patience: PositiveInt = 5
    factors: PositiveInt = 50
    hidden: PositiveInt = 200
    """The width of the autoencoder's hidden layers."""
    masking: Probability = 0.3
    """The probability that an input word is masked."""
    dropout: Probability = 0.1
    """The dropout rate of the hidden layers."""
    user_penalty: PositiveFloat = 40.0
    item_penalty: PositiveFloat = 10.0
    reconstruction_weight: NonNegativeFloat = 10.0
    """The weight of the autoencoder's reconstruction error."""
    weight_decay: NonNegativeFloat = 1e-4
