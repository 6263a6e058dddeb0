"""Settings of the steps that fit a vocabulary and word vectors."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import PositiveInt

from recproof.core.errors import RecproofError
from recproof.pretraining.hub_files import TOKENIZER, pin_revision
from recproof.pretraining.step import Pretraining


class Tokens(Pretraining):
    step = "corpus"
    # The mean norm of a training token's vector, for all kinds of word vectors.
    token_norm: ClassVar[float] = 0.7
    min_count: PositiveInt = 5
    max_words: PositiveInt = 50_000


class WordVectors(Pretraining):
    tokens: Tokens = Tokens()
    size: PositiveInt

    def get_inputs(self) -> dict[str, Pretraining | Path]:
        return {"corpus": self.tokens}


class Word2Vec(WordVectors):
    step = "word2vec"
    window: PositiveInt = 5
    epochs: PositiveInt = 5


class Entity2Vec(WordVectors):
    step = "entity2vec"
    # Words on each side of the one being predicted.
    window: PositiveInt
    epochs: PositiveInt


class TfidfVectors(WordVectors):
    step = "tfidf_vectors"


class RandomVectors(WordVectors):
    step = "random_vectors"


class FileVectors(WordVectors):
    step = "file_vectors"
    file: Path

    def get_inputs(self) -> dict[str, Pretraining | Path]:
        return {**super().get_inputs(), "file": self.file}


class HubVectors(WordVectors):
    step = "hub_vectors"
    # A local directory, or else `owner/model` with an optional `@revision`.
    model: str

    def get_inputs(self) -> dict[str, Pretraining | Path]:
        directory = Path(self.model)
        if not directory.is_dir():
            return super().get_inputs()
        weights = {path.name: path for path in sorted(directory.glob("*.safetensors"))}
        if not weights:
            raise RecproofError(
                f"word_model: {directory} has no .safetensors file. Pickled weights are not read."
            )
        return {**super().get_inputs(), TOKENIZER: directory / TOKENIZER, **weights}

    def pin_sources(self) -> Self:
        if Path(self.model).is_dir():
            return self
        return self.model_copy(update={"model": pin_revision(self.model)})
