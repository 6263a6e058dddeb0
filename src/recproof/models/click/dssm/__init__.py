"""DSSM (Huang et al., 2013): the cosine of two towers, on the history and on the candidate."""

from pydantic import PositiveInt

from recproof.models.click_settings import FeatureSettings


class Settings(FeatureSettings):
    display_name = "DSSM"
    uses_torch = True
    min_gpu_rows = float("inf")

    size: PositiveInt = 100
    hidden: tuple[PositiveInt, ...] = (100,)
