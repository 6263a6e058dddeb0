"""LibFM (Rendle, 2012): a factorization machine on the candidate's and the history's fields."""

from recproof.models.click_settings import FeatureSettings


class Settings(FeatureSettings):
    display_name = "LibFM"
    uses_torch = True
    min_gpu_rows = float("inf")
