"""S-Div (Kim et al., 2019): a GRU that predicts head items, and clusters in place of tail items."""

from typing import Literal

from pydantic import Field

from recproof.models.sequence_settings import SequenceSettings


class Settings(SequenceSettings):
    display_name = "S-Div"
    uses_torch = True
    legacy_values = {"cluster_items": "representative"}

    tail: float = Field(0.8, gt=0, lt=1)
    """The fraction of items, from the least popular, that form the tail."""
    cluster_items: Literal["all", "representative"] = "all"
    """The items that get their cluster's score. The others tie for the lowest score."""

    def needs(self) -> tuple[str, ...]:
        return ("attributes",)
