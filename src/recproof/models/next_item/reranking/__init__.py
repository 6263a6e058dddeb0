"""Reranking: a backbone's best candidates, in ascending order of popularity."""

from pydantic import PositiveInt

from recproof.models.sequence_settings import OnBackboneSettings


class Settings(OnBackboneSettings):
    display_name = "Reranking"
    uses_torch = True
    space = {"pool": [20, 30, 40, 50, 70, 100]}

    pool: PositiveInt = 50
    """The number of the backbone's best candidates that are reordered."""
