"""Cornac's BERT4Rec, SASRec and GRU4Rec. Its `score` takes one user, so these are batched here."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from cornac import models
from cornac.data import SequentialDataset

from benchmarks.peers.time_budget import (
    Point,
    create_id_mapping_scorer,
    pad_histories,
    train_and_score,
)
from benchmarks.ranking import read_events


def _compute_gru_scores(network: Any, histories: torch.Tensor) -> torch.Tensor:
    state = torch.zeros(len(histories), network.layers[0])
    for items in histories.T:
        is_item = items >= 0
        state[is_item] = network.G[0](network.Wy(items[is_item]), state[is_item])
    return network.score_items(state, network.Wy.weight, network.By.weight)


def _build_model(name: str, sizes: dict[str, int], options: dict[str, Any]) -> Any:
    options = {"n_epochs": 10_000, "seed": 0, **options}
    if name == "gru4rec":
        return models.GRU4Rec(layers=[sizes["size"]], **options)
    model_class = models.BERT4Rec if name == "bert4rec" else models.SASRec
    return model_class(
        embedding_dim=sizes["size"],
        max_len=sizes["length"],
        num_blocks=sizes["layers"],
        num_heads=sizes["heads"],
        **options,
    )


def train_within_budget(
    name: str, sizes: dict[str, int], options: dict[str, Any], budget: float
) -> Point:
    rows = [
        (user, user, item, time) for user, item, time in read_events(Path(), drop_last=2).tolist()
    ]
    dataset, length = SequentialDataset.from_usit(rows, seed=0), sizes["length"]
    model = _build_model(name, sizes, options)

    def score_histories(histories: list[np.ndarray]) -> np.ndarray:
        if name == "gru4rec":
            scores = _compute_gru_scores(
                model.model, pad_histories(histories, length, -1, left=True)
            ).numpy()
        else:
            scores = model.model.predict(
                None, pad_histories(histories, length, model.pad_idx, left=True)
            )
        # Check the batched scores against Cornac's `score`.
        shortest = min(range(len(histories)), key=lambda n: len(histories[n]))
        expected = model.score(0, histories[shortest].tolist())
        np.testing.assert_allclose(scores[shortest, : len(expected)], expected, atol=1e-3)
        return scores

    scorer = create_id_mapping_scorer(score_histories, dataset.iid_map)
    return train_and_score(lambda: model.fit(dataset), lambda: model.model, lambda: scorer, budget)
