"""Ranking metrics that are only reported. Training must not import this module."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recproof.evaluation.ranks import GainFunction, compute_expected_gains

_GAINS: dict[str, GainFunction] = {
    "hr": lambda ranks: np.ones(len(ranks)),
    "ndcg": lambda ranks: 1 / np.log2(ranks + 1),
    "mrr": lambda ranks: 1 / ranks,
}


def compute_ranking_metric(
    above: NDArray[np.integer], tied: NDArray[np.integer], metric: str
) -> NDArray[Any]:
    """Return each row's expected `hr`, `ndcg` or `mrr`, with an optional cutoff as in `hr@20`."""
    name, _, cutoff = metric.partition("@")
    return compute_expected_gains(
        above, tied, lambda ranks: _GAINS[name](ranks) * (ranks <= int(cutoff or len(ranks)))
    )
