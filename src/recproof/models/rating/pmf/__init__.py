"""PMF (Salakhutdinov and Mnih, 2007): r = u·v, with one Gaussian prior for each side."""

from pydantic import PositiveFloat, PositiveInt

from recproof.models.settings import StandardizedSettings
from recproof.training.spaces import JOINT_PENALTIES, PENALTIES


class Settings(StandardizedSettings):
    display_name = "PMF"
    uses_torch = False
    space = PENALTIES | {"factors": [5, 10, 25, 50]}
    quick_starts = JOINT_PENALTIES

    epochs: PositiveInt = 50
    factors: PositiveInt = 25
    """The dimension of user and item vectors."""
    user_penalty: PositiveFloat = 40.0
    """The L2 penalty on user vectors."""
    item_penalty: PositiveFloat = 20.0
    """The L2 penalty on item vectors."""
