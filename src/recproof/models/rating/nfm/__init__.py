"""NFM (He and Chua, 2017): a hidden layer on the pairwise products of user, item and contexts."""

from pydantic import PositiveFloat

from recproof.core.settings import Probability
from recproof.models.context_settings import ContextSettings


class Settings(ContextSettings):
    display_name = "NFM"
    uses_torch = True

    learning_rate: PositiveFloat = 0.01
    dropout: Probability = 0.0
    """The dropout rate of the pooled pairwise products."""
