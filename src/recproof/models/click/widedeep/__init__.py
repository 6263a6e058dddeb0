"""Wide&Deep (Cheng et al., 2016): a linear model on features and crosses, plus an MLP."""

from recproof.models.click_settings import FeatureSettings


class Settings(FeatureSettings):
    display_name = "Wide&Deep"
    uses_torch = True
    min_gpu_rows = float("inf")
