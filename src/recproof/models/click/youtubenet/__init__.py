"""YouTubeNet (Covington et al., 2016): its ranking network, an MLP on concatenated fields."""

from recproof.models.click_settings import FeatureSettings


class Settings(FeatureSettings):
    display_name = "YouTubeNet"
    uses_torch = True
    min_gpu_rows = float("inf")
