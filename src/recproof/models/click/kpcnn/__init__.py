"""KPCNN (Wang et al., 2017): a CNN over a title's words, with its entities as further words."""

from recproof.models.click_settings import TitleSettings


class Settings(TitleSettings):
    display_name = "KPCNN"
    uses_torch = True
    min_gpu_rows = 5_000
    without = {"triples": {"entities": False}}
