"""CITIES (Jang et al., 2020): a tail item's vector is inferred from the items around it."""

from typing import Any, Literal

from pydantic import Field, PositiveInt

from recproof.core.settings import Probability
from recproof.models.sequence_settings import OnBackboneSettings
from recproof.training.settings import OptimizerSettings
from recproof.training.spaces import DROPOUT, LogBetween


class Settings(OnBackboneSettings, OptimizerSettings):
    display_name = "CITIES"
    uses_torch = True
    space = {"learning_rate": LogBetween(5e-4, 1e-2), "dropout": DROPOUT}

    epochs: PositiveInt = 100
    patience: PositiveInt = 5
    optimiser: Literal["adam"] = "adam"
    tail: float = Field(0.8, gt=0, lt=1)
    """The fraction of items, from the least popular, that form the tail."""
    contexts: PositiveInt = 5
    """The maximum number of contexts per item in a training step, with `few_shot`."""
    context_limit: PositiveInt = 32
    """The maximum number of contexts stored per item, evenly spaced."""
    window: PositiveInt = 24
    """Context items on each side, limited by the backbone's `length`."""
    layers: PositiveInt = 2
    """Transformer layers of the context aggregator."""
    heads: PositiveInt = 4
    """Attention heads of the aggregator. It must divide the backbone's `size`."""
    dropout: Probability = 0.2
    """The dropout rate of the aggregator."""
    interpreter: Literal["pretrained", "fresh"] = "pretrained"
    """Encode contexts with the backbone's trained encoder, or with a newly initialized one."""
    few_shot: bool = True
    """Train on 1 to `contexts` sampled contexts per item, instead of all stored ones."""
    targets: Literal["head", "all"] = "head"
    """The items whose vectors are the training targets."""
    new_vectors: Literal["inferred", "neighbours", "random"] = "inferred"
    """The vectors of new items. `neighbours` and `random` are baselines."""

    def check_base(self, base: Any) -> None:
        if base.size % self.heads:
            raise ValueError(f"backbone size={base.size} must be a multiple of heads={self.heads}")
