"""The E-step of a topic model: q(k | item, word) ∝ θ[item, k] · φ[word, k]."""

import numba
import numpy as np
from numpy.typing import NDArray

# Not imported from `arrays`, which would load torch in the topic models.
FloatArray = NDArray[np.float32]


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def accumulate_topic_counts(
    indptr: NDArray[np.integer],
    words: NDArray[np.integer],
    counts: FloatArray,
    theta: FloatArray,
    phi: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """Return Σ count · q per (item, topic) and per (word, topic), for CSR word counts."""
    item_counts, word_counts = np.zeros_like(theta), np.zeros_like(phi)
    for item in range(len(theta)):
        theta_i, item_total = theta[item], item_counts[item]
        for n in range(indptr[item], indptr[item + 1]):
            phi_w, word_total = phi[words[n]], word_counts[words[n]]
            likelihood = np.float32(0)
            for k in range(len(theta_i)):
                likelihood += theta_i[k] * phi_w[k]
            scale = counts[n] / likelihood
            for k in range(len(theta_i)):
                item_total[k] += scale * phi_w[k]
                word_total[k] += scale * theta_i[k]
    return item_counts * theta, word_counts * phi
