"""CCANN (Li, Dong and Chen, 2019): one attention over the contexts, shared by user and item."""

from typing import Literal

from pydantic import PositiveInt

from recproof.models.context_settings import ContextSettings
from recproof.pretraining.settings import Entity2Vec, Tokens
from recproof.pretraining.step import Pretraining


class Settings(ContextSettings):
    display_name = "CCANN"
    uses_torch = True
    # Its network has no biases of ids.
    space = {name: values for name, values in ContextSettings.space.items() if "bias" not in name}
    without = {"text": {"start": "random"}}

    fm_rank: PositiveInt = 10
    """The rank of the factorization machine."""
    start: Literal["entity2vec", "random"] = "entity2vec"
    """The initial field vectors."""
    entity_window: PositiveInt = 1
    """The context window of Entity2Vec, in words."""
    entity_epochs: PositiveInt = 5
    """Epochs of Entity2Vec."""
    shuffle_contexts: bool = False
    """A control: give every row the contexts of an unrelated training row."""

    def needs(self) -> tuple[str, ...]:
        return ("context", "text") if self.start == "entity2vec" else ("context",)

    def get_inputs(self) -> dict[str, Pretraining]:
        if self.start == "random":
            return {}
        tokens = Tokens(max_words=20_000)
        return {
            "entities": Entity2Vec(
                tokens=tokens, size=self.size, window=self.entity_window, epochs=self.entity_epochs
            )
        }
