"""Storage of word and entity vectors."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recproof.pretraining.corpus import Corpus

# The RMS norm of entity vectors.
LENGTH = 0.3
# Entity2Vec stores its word vectors in this file, beside its other vectors.
WORD_VECTORS = "word-vectors.npy"


def save_vectors(
    vectors: NDArray[np.floating], directory: Path, is_learned: NDArray[np.bool_] | None = None
) -> None:
    """Centre `vectors` and scale them to `LENGTH`, so that all methods have the same scale.

    Rows where `is_learned` is False become zero.
    """
    mask = np.ones(len(vectors), bool) if is_learned is None else is_learned
    centred = (vectors - vectors[mask].mean(axis=0)) * mask[:, None]
    length = np.sqrt(np.square(centred[mask]).sum(axis=1).mean())
    np.save(directory / "vectors.npy", (centred * LENGTH / (length or 1)).astype(np.float32))


def count_tokens(corpus: Corpus) -> NDArray[np.int64]:
    """Return the frequency of each word."""
    return np.bincount(corpus.tokens, minlength=len(corpus.words))


def save_word_vectors(
    vectors: NDArray[np.floating], corpus: Corpus, token_norm: float, directory: Path
) -> None:
    """Centre `vectors` and scale them to `token_norm`, both weighted by word frequency.

    A model reads tokens, and the relation of norm to frequency differs between methods.
    """
    counts = count_tokens(corpus)
    centred = vectors - np.average(vectors, axis=0, weights=counts)
    norm = np.average(np.linalg.norm(centred, axis=1), weights=counts)
    np.save(directory / "vectors.npy", (centred * token_norm / (norm or 1)).astype(np.float32))


def load_vectors(directory: Path) -> NDArray[np.float32]:
    vectors: NDArray[np.float32] = np.load(directory / "vectors.npy")
    return vectors
