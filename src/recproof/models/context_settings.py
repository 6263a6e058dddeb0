"""Settings that context-aware rating models share."""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from recproof.models.settings import StandardizedSettings
from recproof.training.settings import OptimizerSettings
from recproof.training.spaces import PENALTY, LogBetween


class FieldSettings(StandardizedSettings, OptimizerSettings):
    """Settings of rating networks that embed the user, the item and each context as a field."""

    space = {
        "learning_rate": LogBetween(3e-5, 3e-2),
        **dict.fromkeys(["user_bias_penalty", "bias_penalty"], PENALTY),
        "factor_penalty": LogBetween(0.1, 1000),
        "initial_scale": LogBetween(0.01, 0.3),
    }
    legacy_values = {
        **StandardizedSettings.legacy_values,
        **{"user_bias_penalty": 0, "bias_penalty": 0, "factor_penalty": 0, "validations": 1},
    }

    epochs: PositiveInt = 50
    optimiser: Literal["adam"] = "adam"
    average_weights: bool = True
    size: PositiveInt = 50
    """The dimension of each field's vector."""
    initial_scale: PositiveFloat = 0.05
    """The standard deviation of the vectors' initial values."""
    user_bias_penalty: NonNegativeFloat = 10.0
    """The ridge penalty on each user's bias, against the summed squared error."""
    bias_penalty: NonNegativeFloat = 5.0
    """The ridge penalty on each item's and context value's bias."""
    factor_penalty: NonNegativeFloat = 10.0
    """The ridge penalty on each field value's vector."""
    validations: PositiveInt = 4
    """The number of validations in each epoch, since the best weights can lie within the first."""

    @property
    def part_count(self) -> int:
        return self.validations


class ContextSettings(FieldSettings):
    """`FieldSettings` of a model that requires context columns."""

    quick_starts = [{"factor_penalty": 100.0}, {"factor_penalty": 1.0}]

    def needs(self) -> tuple[str, ...]:
        return ("context",)
