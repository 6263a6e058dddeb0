"""PNN (Qu et al., 2016): an MLP on the fields' vectors and all their inner products."""

from recproof.models.click_settings import FeatureSettings


class Settings(FeatureSettings):
    display_name = "PNN"
    uses_torch = True
    min_gpu_rows = float("inf")
