"""PMN (IEEE Access, 2020): the attention weights of earlier items also weight their ratings."""

from pydantic import PositiveInt

from recproof.models.click_settings import FeatureSettings


class Settings(FeatureSettings):
    display_name = "PMN"
    uses_torch = True
    min_gpu_rows = float("inf")

    attention_size: PositiveInt = 32
    """The width of the attention network's hidden layer."""
    behaviour: bool = True
    """Give the output network Eh, the attention-weighted sum of the earlier items."""
    preference: bool = True
    """Give the output network Ef, the attention-weighted sum of their rating vectors."""
    usual_level: bool = True
    """Give the output network Eaf, the mean of the rating vectors, and Ef - Eaf."""
