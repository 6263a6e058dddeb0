"""S-POP: an item's frequency in the user's history. POP breaks ties."""

from recproof.models.sequence_settings import NextItemSettings


class Settings(NextItemSettings):
    display_name = "S-POP"
    uses_torch = False
