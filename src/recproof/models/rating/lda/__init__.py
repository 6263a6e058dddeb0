"""LDA: item vectors are their reviews' topic proportions, and only user vectors fit ratings."""

from pydantic import PositiveFloat

from recproof.models.text_settings import TopicSettings
from recproof.training.spaces import PENALTY, PENALTY_GRID


class Settings(TopicSettings):
    display_name = "LDA"
    uses_torch = False
    space = {"user_penalty": PENALTY, "topics": [5, 10, 20, 50]}
    quick_space = {"user_penalty": PENALTY_GRID}

    user_penalty: PositiveFloat = 30.0
    """The L2 penalty on user vectors."""
