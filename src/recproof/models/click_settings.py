"""Settings that click models share."""

from typing import Literal, Self

from pydantic import PositiveFloat, PositiveInt, model_validator

from recproof.core.settings import Probability, Settings
from recproof.models.settings import ModelSettings
from recproof.models.word_settings import PretrainedWordSettings
from recproof.pretraining.knowledge_settings import (
    DatasetVectors,
    GraphModel,
    GraphVectors,
    Linking,
    TitleTokens,
)
from recproof.pretraining.settings import RandomVectors, Word2Vec
from recproof.pretraining.step import Pretraining
from recproof.training.settings import OptimizerSettings
from recproof.training.spaces import DROPOUT, LogBetween


class ClickSettings(ModelSettings):
    task = "click"


class HistorySettings(ClickSettings, OptimizerSettings):
    """Settings of click networks, which read a user's earlier events."""

    space = {
        "learning_rate": LogBetween(5e-4, 1e-2),
        "weight_decay": LogBetween(1e-7, 1e-3),
        "dropout": DROPOUT,
    }

    epochs: PositiveInt = 30
    patience: PositiveInt = 2
    optimiser: Literal["adam"] = "adam"
    batch_size: PositiveInt = 256
    history: PositiveInt = 50
    """The maximum number of earlier events that a row reads, from the newest."""
    clicks_only: bool = False
    """Exclude the events with label 0, and all ratings, from histories."""
    balance: bool = False
    """Train each epoch on the rows of the rarer label and an equal sample of the others."""
    hidden: tuple[PositiveInt, ...] = (128, 64)
    """The widths of the output network's hidden layers."""
    dropout: Probability = 0.0
    """The dropout rate of the output network."""


class EntitySettings(Settings):
    """Settings of the vectors of the knowledge-graph entities in item titles."""

    entities: bool = False
    """Read the vectors of a title's entities."""
    graph: GraphModel | Literal["given"] = "transd"
    """The graph embedding model. `given` uses the vectors that the data set provides."""
    entity_size: PositiveInt = 100
    """The dimension of entity vectors."""
    graph_epochs: PositiveInt = 30
    """Epochs of graph embedding."""

    def get_title_requirements(self) -> tuple[str, ...]:
        source = "vectors" if self.graph == "given" else "triples"
        return ("titles", *[source] * self.entities)

    def get_graph_vector_settings(self) -> GraphVectors:
        model = "transd" if self.graph == "given" else self.graph
        return GraphVectors(model=model, size=self.entity_size, epochs=self.graph_epochs)

    def get_title_inputs(self) -> dict[str, Pretraining]:
        if not self.entities:
            return {"titles": TitleTokens()}
        vectors = DatasetVectors() if self.graph == "given" else self.get_graph_vector_settings()
        return {"titles": TitleTokens(), "links": Linking(), "entities": vectors}


class FeatureSettings(HistorySettings, EntitySettings):
    """Settings of click networks that embed an item as a few fields."""

    reads: Literal["attributes", "words", "trigrams"] = "attributes"
    """An item's features: its id and attributes, or its title as TF-IDF or as letter trigrams."""
    size: PositiveInt = 16
    """The dimension of each field's vector."""
    initial_scale: PositiveFloat = 0.05
    """The standard deviation of the vectors' initial values."""

    @model_validator(mode="after")
    def _check_entities_have_titles(self) -> Self:
        if self.entities and self.reads == "attributes":
            raise ValueError("`entities: true` requires `reads` to be words or trigrams")
        return self

    def needs(self) -> tuple[str, ...]:
        return () if self.reads == "attributes" else self.get_title_requirements()

    def get_inputs(self) -> dict[str, Pretraining]:
        return {} if self.reads == "attributes" else self.get_title_inputs()


class TitleSettings(HistorySettings, EntitySettings, PretrainedWordSettings):
    """Settings of click networks that encode a title with a CNN."""

    history: PositiveInt = 30
    clicks_only: bool = True
    batch_size: PositiveInt = 128
    hidden: tuple[PositiveInt, ...] = (100,)
    entities: bool = True
    word_size: PositiveInt = 100
    """The dimension of word vectors. Larger pretrained vectors are reduced to it by PCA."""
    word_vectors: Literal["word2vec", "random"] = "word2vec"
    """The initial word vectors."""
    train_words: bool = True
    """Fine-tune the word vectors."""
    windows: PositiveInt = 4
    """The maximum filter width, in words. Every width from 1 to this value is used."""
    filters: PositiveInt = 100
    """Filters per width."""

    def needs(self) -> tuple[str, ...]:
        return self.get_title_requirements()

    def get_inputs(self) -> dict[str, Pretraining]:
        words: Pretraining = Word2Vec(tokens=TitleTokens(), size=self.word_size, epochs=20)
        if self.word_vectors == "random":
            words = RandomVectors(tokens=TitleTokens(), size=self.word_size)
        pretrained = self.get_pretrained_vectors(TitleTokens(), self.word_size)
        return self.get_title_inputs() | {"words": pretrained or words}
