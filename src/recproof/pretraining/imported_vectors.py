"""Align pretrained vectors with a corpus's vocabulary, and measure their coverage."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.settings import WordVectors
from recproof.pretraining.vectors import count_tokens, save_word_vectors

logger = logging.getLogger(__name__)

MIN_TOKEN_SHARE = 0.05


@dataclass(frozen=True)
class ImportedVectors:
    vectors_by_word: Mapping[str, NDArray[np.floating]]
    # The words with an entry of their own. The others are composed of subwords.
    whole_words: Collection[str]


def compute_coverage(corpus: Corpus, imported: ImportedVectors) -> dict[str, float]:
    """Return the shares of tokens and word types with a vector, and of tokens with an entry."""
    counts = count_tokens(corpus)
    has_vector = [word in imported.vectors_by_word for word in corpus.words]
    is_whole = [word in imported.whole_words for word in corpus.words]
    return {
        "token_share": float(np.average(has_vector, weights=counts)),
        "word_share": float(np.mean(has_vector)),
        "whole_token_share": float(np.average(is_whole, weights=counts)),
    }


def save_imported_vectors(
    imported: ImportedVectors,
    source: object,
    corpus: Corpus,
    settings: WordVectors,
    seed: int,
    output_directory: Path,
) -> Metadata:
    """Save a vector for each word of `corpus`. A word that `imported` lacks gets a random one."""
    coverage = compute_coverage(corpus, imported)
    # Subword models compose a vector for any string, even in a language that they never saw.
    if coverage["whole_token_share"] < MIN_TOKEN_SHARE:
        missing_words = [word for word in corpus.words if word not in imported.whole_words]
        raise RecproofError(
            f"{source}: its vocabulary covers {coverage['whole_token_share']:.1%} of the training "
            f"tokens, below the minimum of {MIN_TOKEN_SHARE:.0%}. The most frequent missing words "
            f"are {', '.join(missing_words[:5])}. Use vectors for the language of the text."
        )
    for word, vector in imported.vectors_by_word.items():
        if not np.isfinite(vector).all():
            raise RecproofError(f"{source}: the vector of '{word}' is not finite")
    has_vector = np.array([word in imported.vectors_by_word for word in corpus.words])
    known_vectors = np.array(
        [imported.vectors_by_word[corpus.words[index]] for index in np.flatnonzero(has_vector)],
        np.float64,
    )
    source_dimension = known_vectors.shape[1]
    if source_dimension > settings.size:
        known_vectors = _reduce_dimension(known_vectors, settings.size)
    vectors = np.random.default_rng(seed).normal(
        known_vectors.mean(axis=0),
        known_vectors.std(axis=0),
        (len(has_vector), known_vectors.shape[1]),
    )
    vectors[has_vector] = known_vectors
    save_word_vectors(vectors, corpus, settings.tokens.token_norm, output_directory)
    logger.info(
        "%s covers %.1f%% of the tokens and %.1f%% of the words. Using %d of its %d dimensions.",
        source,
        100 * coverage["token_share"],
        100 * coverage["word_share"],
        vectors.shape[1],
        source_dimension,
    )
    return {"coverage": coverage, "source_dimension": source_dimension}


def _reduce_dimension(vectors: NDArray[np.float64], dimension: int) -> NDArray[np.float64]:
    """Project `vectors` onto their first `dimension` principal components."""
    centred = vectors - vectors.mean(axis=0)
    components = np.linalg.eigh(centred.T @ centred).eigenvectors
    reduced: NDArray[np.float64] = centred @ components[:, ::-1][:, :dimension]
    return reduced
