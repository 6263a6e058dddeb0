"""implicit's ALS, BPR and cosine kNN."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from implicit.nearest_neighbours import CosineRecommender

from benchmarks.peers.lists import LIST_LENGTH, Trial, read_split, run_trial


def create_model(name: str, values: dict[str, Any]) -> Any:
    if name == "itemknn":
        # implicit counts an item among its own neighbours.
        return CosineRecommender(values["neighbours"] + 1, num_threads=1)
    shared = {"regularization": values["penalty"], "num_threads": 1, "random_state": 0}
    if name == "ials":
        # implicit's `alpha` is the whole weight of an observed pair.
        return AlternatingLeastSquares(
            values["factors"], alpha=1 + values["alpha"], iterations=values["epochs"], **shared
        )
    return BayesianPersonalizedRanking(
        values["factors"], values["learning_rate"], iterations=values["passes"], **shared
    )


def run_trials(path: Path, name: str, grid: list[dict[str, Any]], stage: str) -> list[Trial]:
    matrix, targets = read_split(path)

    def fit_model(values: dict[str, Any]) -> Any:
        model = create_model(name, values)
        model.fit(matrix, show_progress=False)
        return model

    def rank_items(model: Any) -> np.ndarray:
        rows = matrix.astype(float) if name == "itemknn" else matrix
        return model.recommend(np.arange(len(targets)), rows, LIST_LENGTH)[0]

    return [run_trial(partial(fit_model, values), rank_items, targets, stage) for values in grid]
