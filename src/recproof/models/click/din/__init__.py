"""DIN (Zhou et al., 2018): attention over the earlier items, without their ratings."""

from pydantic import PositiveInt

from recproof.models.click_settings import FeatureSettings


class Settings(FeatureSettings):
    display_name = "DIN"
    uses_torch = True
    min_gpu_rows = float("inf")

    attention_size: PositiveInt = 32
    """The width of the attention network's hidden layer."""
    mean_rating: bool = False
    """Give the output network the mean rating of the history."""
