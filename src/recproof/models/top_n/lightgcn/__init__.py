"""LightGCN (He et al., 2020): BPR on vectors that are averaged over hops of the graph."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from recproof.models.list_settings import NeuralListSettings
from recproof.training.spaces import LogBetween


class Settings(NeuralListSettings):
    display_name = "LightGCN"
    uses_torch = True
    space = {"learning_rate": LogBetween(2e-3, 3e-2), "penalty": LogBetween(1e-5, 1e-2)}

    epochs: PositiveInt = 300
    patience: PositiveInt = 15
    learning_rate: PositiveFloat = 0.01
    batch_size: PositiveInt = 2048
    """User-item pairs per step. Each step propagates over the whole graph."""
    size: PositiveInt = 64
    """The dimension of user and item vectors."""
    layers: PositiveInt = 3
    """The number of hops."""
    penalty: NonNegativeFloat = 1e-4
    """The coefficient of an L2 penalty on the initial vectors of a batch's users and items."""
