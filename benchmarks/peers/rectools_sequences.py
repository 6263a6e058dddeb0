"""RecTools' BERT4Rec and SASRec. It has no GRU4Rec."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pytorch_lightning import Trainer, seed_everything
from rectools.dataset import Dataset
from rectools.models import BERT4RecModel, SASRecModel

from benchmarks.peers.time_budget import (
    Point,
    create_id_mapping_scorer,
    measure_step_seconds,
    pad_histories,
    train_and_score,
)
from benchmarks.ranking import Scorer, read_events, read_sequences


def _create_trainer(**_: Any) -> Trainer:
    return Trainer(
        max_epochs=-1,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def _build_model(name: str, sizes: dict[str, int], options: dict[str, Any]) -> tuple[Any, Dataset]:
    seed_everything(0)
    table = pd.DataFrame(
        read_events(Path(), drop_last=2), columns=["user_id", "item_id", "datetime"]
    )
    model = {"bert4rec": BERT4RecModel, "sasrec": SASRecModel}[name](
        n_blocks=sizes["layers"],
        n_heads=sizes["heads"],
        n_factors=sizes["size"],
        session_max_len=sizes["length"],
        get_trainer_func=_create_trainer,
        **options,
    )
    return model, Dataset.construct(table.assign(weight=1))


def train_within_budget(
    name: str, sizes: dict[str, int], options: dict[str, Any], budget: float
) -> Point:
    model, dataset = _build_model(name, sizes, options)

    def create_scorer() -> Scorer:
        preparator, network = model.data_preparator, model.torch_model
        mask = [preparator.extra_token_ids["MASK"]] if name == "bert4rec" else []
        vectors = network.item_model.get_all_embeddings()

        def score_histories(histories: list[np.ndarray]) -> object:
            x = pad_histories(
                [np.append(history, mask) for history in histories], sizes["length"], 0, left=True
            )
            return network.encode_sessions({"x": x}, vectors)[:, -1] @ vectors.T

        ids = enumerate(preparator.item_id_map.external_ids)
        return create_id_mapping_scorer(
            score_histories, {item: n for n, item in ids if not isinstance(item, str)}
        )

    return train_and_score(
        lambda: model.fit(dataset), lambda: model.torch_model, create_scorer, budget
    )


def time_epoch(name: str, sizes: dict[str, int], batch_size: int, steps: int) -> float:
    model, dataset = _build_model(name, sizes, {"loss": "softmax", "batch_size": batch_size})
    batches = len(read_sequences(Path())) / batch_size
    return measure_step_seconds(lambda: model.fit(dataset), steps) * batches
