"""word2vec (CBOW) on the training reviews."""

from pathlib import Path

from recproof.pretraining.context import Context
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.gensim_runner import run_gensim
from recproof.pretraining.settings import Word2Vec
from recproof.pretraining.vectors import save_word_vectors


def fit_step(settings: Word2Vec, context: Context, output_directory: Path) -> None:
    corpus = Corpus.load(context.inputs["corpus"])
    outputs = run_gensim(
        corpus,
        output_directory,
        vector_size=settings.size,
        window=settings.window,
        epochs=settings.epochs,
        seed=context.seed,
    )
    save_word_vectors(outputs["word_vectors"], corpus, settings.tokens.token_norm, output_directory)
