"""MultVAE (Liang et al., 2018): a variational autoencoder with a multinomial likelihood."""

from pydantic import NonNegativeFloat, PositiveInt

from recproof.core.settings import Probability
from recproof.models.list_settings import NeuralListSettings
from recproof.training.spaces import Between, LogBetween


class Settings(NeuralListSettings):
    display_name = "MultVAE"
    uses_torch = True
    space = {
        "learning_rate": LogBetween(5e-4, 5e-3),
        "beta": LogBetween(0.05, 1),
        "dropout": Between(0.2, 0.8),
    }

    epochs: PositiveInt = 200
    patience: PositiveInt = 10
    batch_size: PositiveInt = 500
    """Users per step."""
    hidden: PositiveInt = 600
    """The width of the encoder's and the decoder's hidden layer."""
    size: PositiveInt = 200
    """The dimension of the latent vector."""
    dropout: Probability = 0.5
    """The dropout rate of a user's items."""
    beta: NonNegativeFloat = 0.2
    """The final weight of the KL term."""
    annealing_steps: PositiveInt = 100
    """The number of steps over which the KL term's weight rises from 0 to `beta`."""
