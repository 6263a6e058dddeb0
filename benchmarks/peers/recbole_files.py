"""Write data in RecBole's file format, which is its only input."""

from pathlib import Path
from typing import Any

import pandas as pd
import recbole.model.sequential_recommender  # noqa: F401
import torch
from recbole.config import Config
from recbole.utils import init_seed

# Importing its sequence models turns on a debugging mode that slows every step.
torch.autograd.set_detect_anomaly(False)

NAME = "benchmark"
EVENTS = ["user_id:token", "item_id:token", "timestamp:float"]


def write_tables(**tables: pd.DataFrame) -> dict[str, Any]:
    """Write each table under its suffix, and return the settings that read them."""
    Path(NAME).mkdir(exist_ok=True)
    for suffix, table in tables.items():
        table.to_csv(f"{NAME}/{NAME}.{suffix}", sep="\t", index=False)
    columns = {suffix: [name.split(":")[0] for name in table] for suffix, table in tables.items()}
    return {"data_path": ".", "load_col": columns, "use_gpu": False, "show_progress": False}


def create_config(model: str, settings: dict[str, Any]) -> Config:
    init_seed(0, True)
    return Config(model, NAME, config_dict=settings)
