"""Settings that next-item models share."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from recproof.core.settings import Probability
from recproof.models.registry import get_settings_class
from recproof.models.settings import ModelSettings
from recproof.training.settings import OptimizerSettings
from recproof.training.spaces import Between, LogBetween


class NextItemSettings(ModelSettings):
    task = "next_item"


class SequenceSettings(NextItemSettings, OptimizerSettings):
    """Settings of networks that train on whole sequences. `batch_size` counts sequences."""

    space = {"learning_rate": LogBetween(1e-3, 1e-2), "dropout": Between(0.1, 0.6)}

    epochs: PositiveInt = 200
    patience: PositiveInt = 5
    optimiser: Literal["adam"] = "adam"
    size: PositiveInt = 64
    """The dimension of item vectors and hidden states."""
    length: int = Field(50, ge=2)
    """The maximum number of items that a prediction reads, from the newest."""
    dropout: Probability = 0.2
    """The dropout rate."""
    initial_scale: PositiveFloat = 0.02
    """The standard deviation of the vectors' initial values."""
    softmax: Literal["full", "sampled"] = "full"
    """Normalize over all items, or over the batch's targets and `negatives` sampled items."""
    negatives: PositiveInt = 1024
    """Uniformly sampled items per batch, with `softmax: sampled`."""

    @property
    def sampled_negatives(self) -> int | None:
        return self.negatives if self.softmax == "sampled" else None


class BackboneSettings(SequenceSettings):
    """Marks a `BackboneModel`, which another model can name as its `backbone`."""


class TransformerSettings(SequenceSettings):
    """Settings of sequence networks with a Transformer encoder."""

    layers: PositiveInt = 2
    """The number of Transformer layers."""
    heads: PositiveInt = 2
    """Attention heads per layer. It must divide `size`."""
    widening: PositiveInt = 4
    """The feed-forward layer's width, in multiples of `size`."""

    @model_validator(mode="after")
    def _check_heads_divide_size(self) -> Self:
        if self.size % self.heads:
            raise ValueError(f"size={self.size} must be a multiple of heads={self.heads}")
        return self


class OnBackboneSettings(NextItemSettings):
    """Settings of next-item models that load the trained run of another model."""

    backbone: str = "bert4rec"
    """The base model. It is trained with the settings under its own name."""
    tuned_for: Literal["paper", "uniform", "full"] = "full"
    """The protocol whose validation NDCG, on all targets, selects the other settings."""

    @field_validator("backbone")
    @classmethod
    def _check_backbone(cls, name: str) -> str:
        if not issubclass(get_settings_class(name, "backbone"), BackboneSettings):
            raise ValueError(f"{name} cannot be a backbone: it has no item vectors and encoder")
        return name

    def get_bases(self) -> dict[str, str]:
        return {"backbone": self.backbone}
