"""LensKit's EASE."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lenskit.data import from_interactions_df
from lenskit.knn import EASEScorer

from benchmarks.peers.lists import LIST_LENGTH, Trial, read_split, run_trial


def run_trials(path: Path, name: str, grid: list[dict[str, Any]], stage: str) -> list[Trial]:
    matrix, targets = read_split(path)
    users, items = matrix.nonzero()
    dataset = from_interactions_df(pd.DataFrame({"user_id": users, "item_id": items}))
    item_ids = dataset.items.ids()

    def fit_model(values: dict[str, Any]) -> EASEScorer:
        model = EASEScorer(regularization=values["penalty"])
        model.train(dataset)
        return model

    def rank_items(model: EASEScorer) -> np.ndarray:
        rows = matrix[:, item_ids]
        scores = rows @ np.asarray(model.weights)
        scores[rows.nonzero()] = -np.inf
        return item_ids[np.argpartition(scores, -LIST_LENGTH)[:, -LIST_LENGTH:]]

    return [run_trial(partial(fit_model, values), rank_items, targets, stage) for values in grid]
