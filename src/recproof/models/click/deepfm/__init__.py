"""DeepFM (Guo et al., 2017): a factorization machine and an MLP on the same vectors."""

from recproof.models.click_settings import FeatureSettings


class Settings(FeatureSettings):
    display_name = "DeepFM"
    uses_torch = True
    min_gpu_rows = float("inf")
