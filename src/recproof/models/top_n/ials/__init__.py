"""iALS (Hu, Koren and Volinsky, 2008): weighted least squares on all user-item pairs."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from recproof.models.top_n.matrix_settings import RECENCY_SPACE, MatrixSettings
from recproof.training.spaces import LogBetween


class Settings(MatrixSettings):
    display_name = "iALS"
    space = {
        "factors": [32, 64, 128, 256],
        "alpha": LogBetween(1, 100),
        "penalty": LogBetween(1, 300),
        **RECENCY_SPACE,
    }
    quick_space = {"alpha": [0.3, 1.0, 3.0, 10.0, 30.0, 100.0]}

    epochs: PositiveInt = 3
    patience: PositiveInt = 1
    passes: PositiveInt = 5
    """Alternations per epoch. An alternation is cheaper than a validation."""
    factors: PositiveInt = 64
    """The dimension of user and item vectors."""
    alpha: NonNegativeFloat = 10.0
    """An observed pair has the weight 1 + `alpha` times its value. Any other pair has 1."""
    penalty: PositiveFloat = 30.0
    """The L2 penalty on user and item vectors."""
