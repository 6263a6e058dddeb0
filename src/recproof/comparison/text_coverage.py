"""Measures the vocabulary of custom data, and its coverage by pretrained word vectors."""

from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.models.word_settings import PretrainedWordSettings
from recproof.pretraining.context import Context
from recproof.pretraining.corpus import build_corpus
from recproof.pretraining.settings import Tokens

# The coverage does not depend on the dimension that the vectors are reduced to.
_DIMENSION = 300


def measure_text(
    texts: pa.ChunkedArray, tokens: Tokens, word_file: Path | None, word_model: str | None
) -> Metadata:
    """Return the vocabulary size and, given `word_file` or `word_model`, the step's coverage."""
    corpus = build_corpus(texts.fill_null("").chunks, tokens)
    metadata: Metadata = {"vocabulary": len(corpus.words), "min_count": tokens.min_count}
    word_settings = PretrainedWordSettings(word_file=word_file, word_model=word_model)
    step = word_settings.get_pretrained_vectors(tokens, _DIMENSION)
    if step is None or not corpus.words:
        return metadata
    step = step.pin_sources()
    inputs = {role: path for role, path in step.get_inputs().items() if isinstance(path, Path)}
    if missing_paths := [path for path in inputs.values() if not path.is_file()]:
        raise RecproofError(f"{missing_paths[0]}: there is no such file")
    with TemporaryDirectory() as temporary_directory:
        corpus.save(directory := Path(temporary_directory))
        context = Context(directory, inputs | {"corpus": directory}, seed=0)
        module = import_module(f"recproof.pretraining.{step.step}")
        return metadata | dict(module.fit_step(step, context, directory)["coverage"])
