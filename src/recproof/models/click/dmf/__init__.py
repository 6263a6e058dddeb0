"""DMF (Xue et al., 2017): the cosine of two towers, on a row and a column of the click matrix."""

from pydantic import PositiveFloat, PositiveInt

from recproof.models.click_settings import HistorySettings


class Settings(HistorySettings):
    display_name = "DMF"
    uses_torch = True
    min_gpu_rows = float("inf")

    clicks_only: bool = True
    size: PositiveInt = 100
    """The output dimension of each tower's first layer."""
    initial_scale: PositiveFloat = 0.05
    """The standard deviation of that layer's initial weights."""
    hidden: tuple[PositiveInt, ...] = (100,)
