"""DKN (Wang et al., 2018): a CNN over words, entities and their contexts, with attention."""

from typing import Any, Literal

from pydantic import PositiveInt, model_validator

from recproof.models.click_settings import TitleSettings
from recproof.pretraining.knowledge_settings import ContextVectors, Linking
from recproof.pretraining.step import Pretraining


class Settings(TitleSettings):
    display_name = "DKN"
    uses_torch = True
    min_gpu_rows = 5_000
    without = {"triples": {"entities": False, "context": False}}

    context: bool = True
    """Read each entity's context, the mean vector of its neighbours in the graph."""
    mapping: Literal["tanh", "linear", "none"] = "tanh"
    """The map from entity space to word space. `none` sets `entity_size` to `word_size`."""
    attention: bool = True
    """Weight the history by attention, instead of averaging it."""
    attention_size: PositiveInt = 100
    """The width of the attention network's hidden layer."""

    @model_validator(mode="before")
    @classmethod
    def _match_unmapped_entity_size(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("mapping") == "none":
            size = values.get("word_size", cls.model_fields["word_size"].default)
            return values | {"entity_size": size}
        return values

    def needs(self) -> tuple[str, ...]:
        return (*super().needs(), *["triples"] * self.context)

    def get_inputs(self) -> dict[str, Pretraining]:
        if not self.context:
            return super().get_inputs()
        context = ContextVectors(entities=self.get_graph_vector_settings())
        return super().get_inputs() | {"links": Linking(), "context": context}
