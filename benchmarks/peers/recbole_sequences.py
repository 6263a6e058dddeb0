"""RecBole's BERT4Rec, SASRec and GRU4Rec, its ranking evaluation and its whole command."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from recbole.data import create_dataset, data_preparation
from recbole.data.interaction import Interaction
from recbole.quick_start import run_recbole
from recbole.trainer import Trainer
from recbole.utils import get_model

from benchmarks.peers.recbole_files import EVENTS, NAME, create_config, write_tables
from benchmarks.peers.time_budget import (
    Point,
    create_id_mapping_scorer,
    pad_histories,
    train_and_score,
)
from benchmarks.ranking import read_events
from benchmarks.timing import measure_seconds

MODELS = {"bert4rec": "BERT4Rec", "sasrec": "SASRec", "gru4rec": "GRU4Rec"}
WARM_UP_USERS = 20


def _prepare_settings(table: np.ndarray, sizes: dict[str, int]) -> dict[str, Any]:
    """RecBole holds out each user's last two events, as we do."""
    return write_tables(inter=pd.DataFrame(table, columns=EVENTS)) | {
        "embedding_size": sizes["size"],
        "hidden_size": sizes["size"],
        "MAX_ITEM_LIST_LENGTH": sizes["length"],
        "n_layers": sizes.get("layers"),
        "n_heads": sizes.get("heads"),
        "train_neg_sample_args": None,
        "metrics": ["NDCG", "Hit", "MRR"],
        "valid_metric": "NDCG@10",
    }


def _build_trainer(
    name: str, sizes: dict[str, int], options: dict[str, Any]
) -> tuple[Trainer, Any]:
    config = create_config(MODELS[name], _prepare_settings(read_events(Path()), sizes) | options)
    loaders = data_preparation(config, create_dataset(config))
    return Trainer(config, get_model(MODELS[name])(config, loaders[0].dataset)), loaders


def train_within_budget(
    name: str, sizes: dict[str, int], options: dict[str, Any], budget: float
) -> Point:
    trainer, (batches, *_) = _build_trainer(name, sizes, options)

    def score_histories(histories: list[np.ndarray]) -> torch.Tensor:
        items = pad_histories(histories, sizes["length"], 0, left=False)
        rows = Interaction({"item_id_list": items, "item_length": (items > 0).sum(1)})
        return trainer.model.full_sort_predict(rows)

    tokens = batches.dataset.field2token_id["item_id"]
    scorer = create_id_mapping_scorer(
        score_histories, {int(item): n for item, n in tokens.items() if n}
    )
    return train_and_score(
        lambda: trainer.fit(batches, saved=False), lambda: trainer.model, lambda: scorer, budget
    )


def time_ranking(sizes: dict[str, int], mode: str, batch_size: int, user_count: int) -> float:
    """The seconds in which an untrained GRU4Rec ranks the first users' test items."""
    protocol = {"split": {"LS": "valid_and_test"}, "order": "TO", "mode": mode}
    options = {"eval_args": protocol, "eval_batch_size": batch_size}
    trainer, (*_, test) = _build_trainer("gru4rec", sizes, options)

    def time_evaluation(count: int) -> float:
        rows = test.dataset.copy(test.dataset.inter_feat[:count])
        batches = type(test)(trainer.config, rows, test._sampler)
        return measure_seconds(lambda: trainer.evaluate(batches, load_best_model=False))

    time_evaluation(WARM_UP_USERS)
    return time_evaluation(user_count)


def run_end_to_end(path: str, sizes: dict[str, int], options: dict[str, Any]) -> float:
    """From the raw file to the test NDCG@10, through RecBole's entry point."""
    table = pd.read_csv(path)[["user", "item", "time"]].to_numpy()
    settings = _prepare_settings(table, sizes) | options | {"seed": 0}
    return float(run_recbole("GRU4Rec", NAME, config_dict=settings)["test_result"]["ndcg@10"])
