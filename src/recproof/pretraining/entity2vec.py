"""Entity2Vec: CBOW whose mean also includes the review's user, item and context vectors.

This equals gensim's Doc2Vec with `dm_mean=1` and several tags per document.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recproof.core.artifacts import Metadata
from recproof.pretraining.context import Context
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.gensim_runner import run_gensim
from recproof.pretraining.settings import Entity2Vec
from recproof.pretraining.vectors import WORD_VECTORS

NEAREST_WORD_COUNT = 8
# The vectors of rarer words are mostly noise, so they are excluded as neighbours.
FREQUENT_WORD_COUNT = 5000


def fit_step(settings: Entity2Vec, context: Context, output_directory: Path) -> Metadata:
    corpus, (field_indices, sizes) = (
        Corpus.load(context.inputs["corpus"]),
        context.read_training_fields(),
    )
    starts = np.cumsum([0, *sizes])
    tags = field_indices + starts[:-1]
    outputs = run_gensim(
        corpus,
        output_directory,
        tags,
        dm_mean=1,
        vector_size=settings.size,
        window=settings.window,
        shrink_windows=False,
        epochs=settings.epochs,
        seed=context.seed,
    )
    seconds = float(outputs["training_seconds"])

    vectors = np.zeros((starts[-1], settings.size), np.float32)
    # A tag without a training review, such as the unknown user, keeps a zero vector.
    trained_tags = np.unique(tags[np.diff(corpus.offsets) > 0])
    for rows in np.split(trained_tags, np.searchsorted(trained_tags, starts[1:-1])):
        vectors[rows] = _standardise_vectors(outputs["tag_vectors"][rows])
    np.save(output_directory / "vectors.npy", vectors)

    words = corpus.words[:FREQUENT_WORD_COUNT]
    # Output vectors, since a value's vector points towards the words that it helps to predict.
    word_vectors = _normalise_vectors(outputs["output_vectors"])
    np.save(output_directory / WORD_VECTORS, word_vectors)
    similarities = vectors[starts[2] :] @ word_vectors[:FREQUENT_WORD_COUNT].T
    nearest = iter(np.argsort(-similarities, axis=1, kind="stable")[:, :NEAREST_WORD_COUNT])
    return {
        "words_per_second": round(len(corpus.tokens) * settings.epochs / seconds),
        "nearest_words": {
            name: {
                value: [words[index] for index in word_indices]
                for value, word_indices in zip(values, nearest, strict=False)
                if value
            }
            for name, values in context.read_context_values().items()
        },
    }


def _standardise_vectors(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale to mean 0 and variance 1, to match the random-vector control."""
    centred = vectors - vectors.mean(axis=0)
    scaled: NDArray[np.float32] = centred / (centred.std() or 1)
    return scaled


def _normalise_vectors(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    centred = vectors - vectors[:FREQUENT_WORD_COUNT].mean(axis=0)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    directions: NDArray[np.float32] = centred / norms.clip(1e-9)
    return directions
