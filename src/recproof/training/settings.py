"""Settings of gradient descent."""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from recproof.core.settings import Settings


class OptimizerSettings(Settings):
    """Settings of gradient descent, for models with a torch network."""

    optimiser: Literal["adam", "rmsprop"] = "adam"
    """The update rule."""
    learning_rate: PositiveFloat = 0.001
    """The step size."""
    batch_size: PositiveInt = 128
    """Training examples per step."""
    weight_decay: NonNegativeFloat = 0.0
    """The coefficient of an L2 penalty on every weight."""
    average_weights: bool = False
    """Validate and save the mean of each epoch's weights. The descent itself is unchanged."""
