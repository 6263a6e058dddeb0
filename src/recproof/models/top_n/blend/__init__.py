"""Blend: a weighted sum of buy-again's scores and another list model's."""

from pydantic import Field, field_validator

from recproof.models.top_n.repeat_settings import REPEAT_GRID, RepeatSettings

GRID = {"repeat_weight": [0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99]} | REPEAT_GRID


class Settings(RepeatSettings):
    display_name = "Blend"
    uses_torch = False
    selectable_base = "base"
    space = {**GRID}
    quick_space = GRID

    base: str = "itemknn"
    """The list model whose trained run is blended with buy-again."""
    repeat_weight: float = Field(0.7, ge=0, lt=1)
    """The weight of buy-again's scores. The base model's scores have 1 minus this."""

    @field_validator("base")
    @classmethod
    def check_base_name(cls, base: str) -> str:
        if base == "blend":
            raise ValueError("base must name a model other than blend")
        return base

    def get_bases(self) -> dict[str, str]:
        return {"base": self.base}
