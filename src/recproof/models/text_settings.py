"""Settings that models of review text share."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from recproof.models.settings import StandardizedSettings
from recproof.models.word_settings import PretrainedWordSettings
from recproof.pretraining.settings import RandomVectors, TfidfVectors, Tokens, Word2Vec
from recproof.pretraining.step import Pretraining
from recproof.training.settings import OptimizerSettings


class BagOfWordsSettings(StandardizedSettings):
    """Settings of rating models that read each item's reviews as word counts."""

    vocabulary: PositiveInt = 5000
    """The number of most frequent words, excluding those in over 40% of the reviews."""

    def needs(self) -> tuple[str, ...]:
        return ("text",)

    def get_inputs(self) -> dict[str, Pretraining]:
        return {"corpus": Tokens()}


class TopicSettings(BagOfWordsSettings):
    """Settings of rating models that fit LDA to the items' reviews."""

    topics: PositiveInt = 10
    """The number of topics, which is also the dimension of user and item vectors."""
    alpha: PositiveFloat = 0.1
    """The Dirichlet prior on an item's topic proportions."""
    topic_rounds: PositiveInt = 100
    """Iterations of LDA."""


class WordVectorSettings(StandardizedSettings, PretrainedWordSettings):
    """Settings of rating models that read reviews as sequences of word vectors."""

    document_length: int = Field(1000, ge=1, le=100_000)
    """Words of a user's or item's concatenated reviews, newest first. At most 100,000."""
    word_size: PositiveInt = 300
    """The dimension of word vectors. Larger pretrained vectors are reduced to it by PCA."""
    word_vectors: Literal["word2vec", "tfidf", "random"] = "word2vec"
    """The initial word vectors."""
    train_words: bool = False
    """Fine-tune the word vectors."""

    def needs(self) -> tuple[str, ...]:
        return ("text",)

    def get_inputs(self) -> dict[str, Pretraining]:
        step_classes = {"word2vec": Word2Vec, "tfidf": TfidfVectors, "random": RandomVectors}
        pretrained = self.get_pretrained_vectors(Tokens(), self.word_size)
        vectors = pretrained or step_classes[self.word_vectors](size=self.word_size)
        return {"corpus": Tokens(), "vectors": vectors}


class TextPriorSettings(OptimizerSettings):
    """Settings of PMF with a text network's output as the prior mean of each item vector."""

    factors: PositiveInt
    """The dimension of user and item vectors."""
    user_penalty: PositiveFloat
    """The L2 penalty on user vectors."""
    item_penalty: PositiveFloat
    """The L2 penalty on the difference between an item vector and the network's output."""
