"""Items as bags of words, and the topic arithmetic that LDA, CTR and HFT share."""

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.special import digamma

from recproof.models.base import ModelContext
from recproof.models.kernels.topics import accumulate_topic_counts
from recproof.pretraining.corpus import Corpus
from recproof.tasks.rating import Ratings

FloatArray = NDArray[np.float64]
# Words in more than this fraction of the reviews are stop words.
STOP_WORD_FRACTION = 0.4
WORD_SMOOTHING = 0.01


def build_item_bags(
    training: Ratings, model_context: ModelContext, vocabulary_size: int
) -> scipy.sparse.csr_array:
    """Counts of the most frequent words, stop words aside, in each item's training reviews."""
    counts = Corpus.load(model_context.inputs["corpus"]).count_words()
    document_frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    word_indices = np.flatnonzero(document_frequency <= STOP_WORD_FRACTION * len(training))[
        :vocabulary_size
    ]
    ones = np.ones(len(training), np.float32)
    coordinates = (training.item, np.arange(len(training)))
    item_reviews = scipy.sparse.csr_array(
        (ones, coordinates), shape=(training.items, len(training))
    )
    return (item_reviews @ counts[:, word_indices]).sorted_indices()


def compute_expected_counts(
    bags: scipy.sparse.csr_array, theta: FloatArray, phi: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Divide each word's count among the topics, in proportion to theta[item] * phi[word].

    Returns the totals for (item, topic) and for (word, topic).
    """
    # The floor keeps the products clear of zero and of slow subnormal numbers.
    clipped = [np.maximum(weights, 1e-15).astype(np.float32) for weights in (theta, phi)]
    item_counts, word_counts = accumulate_topic_counts(
        bags.indptr, bags.indices, bags.data, *clipped
    )
    return item_counts.astype(np.float64), word_counts.astype(np.float64)


def normalize_word_counts(word_counts: FloatArray) -> FloatArray:
    smoothed = word_counts + WORD_SMOOTHING
    normalised: FloatArray = smoothed / smoothed.sum(axis=0)
    return normalised


def fit_lda(
    bags: scipy.sparse.csr_array,
    topic_count: int,
    alpha: float,
    iteration_count: int,
    rng: np.random.Generator,
) -> tuple[FloatArray, FloatArray]:
    """Variational LDA. Returns each item's topic proportions θ and the word distributions φ."""
    item_counts = np.ones((bags.shape[0], topic_count))
    word_counts = rng.gamma(100, 0.01, (bags.shape[1], topic_count))
    for _ in range(iteration_count):
        item_counts, word_counts = compute_expected_counts(
            bags,
            _compute_geometric_mean(item_counts + alpha, axis=1),
            _compute_geometric_mean(word_counts + 1 / topic_count, axis=0),
        )
    theta = (item_counts + alpha) / (item_counts + alpha).sum(axis=1, keepdims=True)
    return theta, normalize_word_counts(word_counts)


def _compute_geometric_mean(dirichlet: FloatArray, axis: int) -> FloatArray:
    mean: FloatArray = np.exp(digamma(dirichlet) - digamma(dirichlet.sum(axis, keepdims=True)))
    return mean
