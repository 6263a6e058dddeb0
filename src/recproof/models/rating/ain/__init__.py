"""AIN (Mei et al., 2018): attention over each context's effect on the user and on the item."""

from recproof.models.context_settings import ContextSettings


class Settings(ContextSettings):
    display_name = "AIN"
    uses_torch = True
