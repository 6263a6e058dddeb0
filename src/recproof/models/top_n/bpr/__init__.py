"""BPR (Rendle et al., 2009): factors and item biases, trained by SGD on a pairwise loss."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from recproof.models.top_n.matrix_settings import MatrixSettings
from recproof.training.spaces import LogBetween


class Settings(MatrixSettings):
    display_name = "BPR"
    is_slow = True
    space = {
        "factors": [32, 64, 128, 256],
        "learning_rate": LogBetween(0.01, 0.2),
        "penalty": LogBetween(1e-3, 0.1),
    }

    epochs: PositiveInt = 50
    patience: PositiveInt = 5
    factors: PositiveInt = 64
    """The dimension of user and item vectors."""
    learning_rate: PositiveFloat = 0.05
    """The step size of SGD."""
    penalty: NonNegativeFloat = 0.02
    """The L2 penalty on the vectors and biases of each step."""
    passes: PositiveInt = 10
    """Passes over the distinct user-item pairs per epoch. A pass is cheaper than a validation."""
