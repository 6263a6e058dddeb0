"""AlwaysClick: predicts a click for every row, which is the baseline for F1."""

from recproof.models.click_settings import ClickSettings


class Settings(ClickSettings):
    display_name = "AlwaysClick"
    uses_torch = False
