"""Settings of the steps from titles to entity vectors: linking, subgraph and embedding."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from recproof.pretraining.settings import Tokens
from recproof.pretraining.step import Pretraining

GraphModel = Literal["transe", "transh", "transr", "transd"]


class TitleTokens(Tokens):
    step = "titles"
    # The norm of entity vectors, which title models read beside word vectors.
    token_norm = 0.3
    min_count: PositiveInt = 1


class Linking(Pretraining):
    step = "linking"

    def get_inputs(self) -> dict[str, Pretraining | Path]:
        return {"titles": TitleTokens()}


class FromLinks(Pretraining):
    def get_inputs(self) -> dict[str, Pretraining | Path]:
        return {"links": Linking(), "titles": TitleTokens()}


class Subgraph(FromLinks):
    step = "subgraph"


class DatasetVectors(FromLinks):
    step = "dataset_vectors"


class GraphVectors(Pretraining):
    step = "graph_vectors"
    model: GraphModel
    size: PositiveInt
    epochs: PositiveInt = 30
    learning_rate: PositiveFloat = 0.15
    margin: PositiveFloat = 0.5

    def get_inputs(self) -> dict[str, Pretraining | Path]:
        return {"subgraph": Subgraph()}


class ContextVectors(Pretraining):
    step = "context_vectors"
    entities: GraphVectors

    def get_inputs(self) -> dict[str, Pretraining | Path]:
        return {"subgraph": Subgraph(), "entities": self.entities}
