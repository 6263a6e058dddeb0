"""FM (Rendle, 2010) on the user's and the item's ids alone, which amounts to biased MF."""

from pydantic import PositiveFloat, PositiveInt

from recproof.models.context_settings import FieldSettings


class Settings(FieldSettings):
    display_name = "FM"
    uses_torch = True
    quick_space = {"factor_penalty": [1.0, 3.0, 10.0, 30.0]}
    quick_starts = [{"factor_penalty": 3.0}]

    learning_rate: PositiveFloat = 0.01
    size: PositiveInt = 10
