"""Random word vectors: the control for pretrained ones."""

from pathlib import Path

import numpy as np

from recproof.pretraining.context import Context
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.settings import RandomVectors
from recproof.pretraining.vectors import save_word_vectors


def fit_step(settings: RandomVectors, context: Context, output_directory: Path) -> None:
    corpus = Corpus.load(context.inputs["corpus"])
    shape = (len(corpus.words), settings.size)
    save_word_vectors(
        np.random.default_rng(context.seed).standard_normal(shape),
        corpus,
        settings.tokens.token_norm,
        output_directory,
    )
