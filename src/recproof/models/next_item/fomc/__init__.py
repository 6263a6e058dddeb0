"""FOMC: the frequency with which an item follows the user's last item in the training rows."""

from recproof.models.sequence_settings import NextItemSettings


class Settings(NextItemSettings):
    display_name = "FOMC"
    uses_torch = False
