"""CTR (Wang and Blei, 2011): PMF with topic proportions as the prior mean of item vectors."""

from pydantic import PositiveFloat, PositiveInt

from recproof.models.text_settings import TopicSettings
from recproof.training.spaces import JOINT_PENALTIES, PENALTIES


class Settings(TopicSettings):
    display_name = "CTR"
    uses_torch = False
    space = PENALTIES | {"topics": [5, 10, 20, 50]}
    quick_starts = JOINT_PENALTIES

    epochs: PositiveInt = 50
    user_penalty: PositiveFloat = 40.0
    """The L2 penalty on user vectors."""
    item_penalty: PositiveFloat = 20.0
    """The L2 penalty on the difference between an item vector and its topic proportions."""
