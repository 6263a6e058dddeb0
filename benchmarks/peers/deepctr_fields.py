"""DeepCTR-Torch's models at our sizes, through its own `fit`."""

from typing import Any
from unittest.mock import patch

from benchmarks.peers.fields import (
    Settings,
    count_ids,
    create_adam,
    list_input_columns,
    load_samples,
    train_until_converged,
)

# On import it would start a thread that checks online for a newer version.
with patch("threading.Thread"):
    from deepctr_torch import models
    from deepctr_torch.inputs import SparseFeat, VarLenSparseFeat


def _build_model(name: str, settings: Settings) -> Any:
    def create_feature(column: str) -> Any:
        table = column if column == "hist_rating" else column.removeprefix("hist_")
        feature = SparseFeat(column, count_ids(column), settings["size"], embedding_name=table)
        if column.startswith("hist_"):
            return VarLenSparseFeat(feature, settings["history"], "mean", "length")
        return feature

    columns = [
        create_feature(column)
        for column in list_input_columns()
        if (name, column) != ("din", "hist_rating")
    ]
    shared = {
        "dnn_hidden_units": settings["hidden"],
        "l2_reg_embedding": 0,
        "init_std": settings["initial_scale"],
        "task": "binary",
        "seed": 0,
    }
    if name == "din":
        attention = {"att_hidden_size": (settings["attention_size"],), "att_activation": "relu"}
        return models.DIN(
            columns, ["item", "genre"], att_weight_normalization=True, **attention, **shared
        )
    if name == "pnn":
        return models.PNN(columns, **shared)
    model_class = {"deepfm": models.DeepFM, "widedeep": models.WDL}[name]
    return model_class(columns, columns, l2_reg_linear=0, **shared)


def time_training(name: str, settings: Settings) -> tuple[float, float]:
    model, rows = _build_model(name, settings), load_samples("train")
    model.compile(create_adam(model, settings), "binary_crossentropy")
    return train_until_converged(
        lambda: model.fit(dict(rows), rows["label"], settings["batch_size"], verbose=0),
        lambda partition: model.predict(dict(load_samples(partition)), 1024),
        settings,
    )
