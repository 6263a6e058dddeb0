"""A word's TF-IDF weights across the training reviews, reduced to a vector by truncated SVD."""

from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from recproof.pretraining.context import Context
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.settings import TfidfVectors
from recproof.pretraining.vectors import save_word_vectors


def fit_step(settings: TfidfVectors, context: Context, output_directory: Path) -> None:
    corpus = Corpus.load(context.inputs["corpus"])
    weights = TfidfTransformer().fit_transform(corpus.count_words())
    rank = min(settings.size, *weights.shape)
    _, singular_values, components = randomized_svd(
        weights, rank, n_iter=2, random_state=context.seed
    )
    # Without unit length, the few most frequent words would dominate.
    vectors = normalize(components.T * singular_values)
    save_word_vectors(
        np.pad(vectors, [(0, 0), (0, settings.size - rank)]),
        corpus,
        settings.tokens.token_norm,
        output_directory,
    )
