"""POP: an item's frequency in the training rows, for every user."""

from recproof.models.list_settings import ListSettings


class Settings(ListSettings):
    display_name = "POP"
    uses_torch = False
    is_deterministic = True
