"""RecBole's models at our sizes.

Its files only declare the fields. Batches are slices of tensors, which bypasses its data loader.
"""

from typing import Any

import numpy as np
import pandas as pd
import torch
from recbole.data import create_dataset
from recbole.data.interaction import Interaction
from recbole.model.layers import SequenceAttLayer
from recbole.utils import get_model

from benchmarks.peers.fields import (
    PARTITIONS,
    Settings,
    count_ids,
    create_adam,
    list_input_columns,
    load_samples,
    train_until_converged,
)
from benchmarks.peers.recbole_files import EVENTS, create_config, write_tables

MODELS = {"deepfm": "DeepFM", "pnn": "PNN", "widedeep": "WideDeep", "din": "DIN"}
DIN_FIELDS = {"item": "item_id", "hist_item": "item_id_list", "length": "item_length"}


def _declare_fields() -> dict[str, Any]:
    ids_range = np.arange(max(map(count_ids, list_input_columns())))
    table = {
        f"{column}:token{'_seq' * column.startswith('hist_')}": ids_range % count_ids(column)
        for column in list_input_columns()
    }
    ids = {"USER_ID_FIELD": None, "ITEM_ID_FIELD": None}
    return write_tables(inter=pd.DataFrame(table | {"label:float": ids_range % 2})) | ids


def _declare_items() -> dict[str, Any]:
    """Its DIN looks up an item's genre. Items are listed in order, so they keep their ids."""
    items, genres = np.arange(1, count_ids("item")), np.zeros(count_ids("item"), int)
    genres[load_samples("train")["item"]] = load_samples("train")["genre"]
    events = pd.DataFrame(np.column_stack([np.ones_like(items), items, items]), columns=EVENTS)
    catalogue = pd.DataFrame({"item_id:token": items, "genre:token": genres[1:]})
    return write_tables(inter=events, item=catalogue)


def _build_model(name: str, settings: Settings) -> Any:
    sizes = {
        "embedding_size": settings["size"],
        "mlp_hidden_size": settings["hidden"],
        "dropout_prob": settings["dropout"],
        "MAX_ITEM_LIST_LENGTH": settings["history"],
    }
    config = create_config(
        MODELS[name], sizes | (_declare_items if name == "din" else _declare_fields)()
    )
    dataset = create_dataset(config)
    dataset._change_feat_format()
    model = get_model(MODELS[name])(config, dataset)
    if name == "din":
        # Its default attention would be as large as its output network.
        widths, mask = [model.att_list[0], settings["attention_size"]], model.attention.mask_mat
        model.attention = SequenceAttLayer(mask, widths, "sigmoid", return_seq_weight=False)
    return model


def _load_tensors(name: str, partition: str) -> Interaction:
    columns = {
        column: torch.from_numpy(values) for column, values in load_samples(partition).items()
    }
    label = {"label": columns["label"].float()}
    if name == "din":
        user = {"user_id": torch.ones_like(columns["item"])}
        return Interaction({new: columns[old] for old, new in DIN_FIELDS.items()} | user | label)
    return Interaction({column: columns[column] for column in list_input_columns()} | label)


def time_training(name: str, settings: Settings) -> tuple[float, float]:
    model = _build_model(name, settings)
    partitions = {partition: _load_tensors(name, partition) for partition in PARTITIONS}
    optimizer = create_adam(model, settings)

    def train_epoch() -> None:
        model.train()
        for rows in torch.randperm(len(partitions["train"])).split(settings["batch_size"]):
            optimizer.zero_grad()
            model.calculate_loss(partitions["train"][rows]).backward()
            optimizer.step()

    @torch.no_grad()
    def predict_partition(partition: str) -> np.ndarray:
        batches = torch.arange(len(partitions[partition])).split(1024)
        return torch.cat(
            [model.eval().predict(partitions[partition][rows]) for rows in batches]
        ).numpy()

    return train_until_converged(train_epoch, predict_partition, settings)
