"""Mean: the mean training rating, for every user and item."""

from recproof.models.settings import RatingSettings


class Settings(RatingSettings):
    display_name = "Mean"
    uses_torch = False
