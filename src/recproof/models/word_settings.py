"""Settings that select the word vectors of review models and title models."""

from pathlib import Path

from pydantic import ValidationInfo, field_validator

from recproof.core.settings import Settings
from recproof.pretraining.settings import FileVectors, HubVectors, Tokens, WordVectors


class PretrainedWordSettings(Settings):
    """Settings of models that can start from pretrained word vectors."""

    word_vectors: str = "word2vec"
    """The initial word vectors."""
    word_file: Path | None = None
    """A file of pretrained vectors to use instead of training word2vec."""
    word_model: str | None = None
    """A Hugging Face model's name or directory. Its input embeddings replace word2vec."""

    @field_validator("word_file", "word_model")
    @classmethod
    def _resolve_source(cls, source: Path | str | None, info: ValidationInfo) -> Path | str | None:
        """Drop `source` unless `word_vectors` is word2vec, so that other rows keep their keys."""
        if not source or info.data.get("word_vectors") != "word2vec":
            return None
        return type(source)(Path(source).expanduser())

    def get_pretrained_vectors(self, tokens: Tokens, size: int) -> WordVectors | None:
        if self.word_model:
            return HubVectors(tokens=tokens, size=size, model=self.word_model)
        if self.word_file:
            return FileVectors(tokens=tokens, size=size, file=self.word_file)
        return None
