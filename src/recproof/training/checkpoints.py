"""The training state between two epochs, in one atomically written file."""

import json
import os
import time
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from recproof.core.artifacts import write_atomically

Weights = dict[str, NDArray[Any]]
INTERVAL_VARIABLE, INTERVAL_SECONDS = "RECPROOF_CHECKPOINT_SECONDS", 30


def write_weights(path: Path, weights: Weights, header: dict[str, str] | None = None) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in weights.items()}
    path.write_bytes(safetensors.numpy.save(arrays, header))


def add_prefix(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}/{name}": array for name, array in weights.items()}


def select_prefix(weights: Weights, prefix: str) -> Weights:
    """The inverse of `add_prefix`. Arrays with other prefixes are dropped."""
    names = (name for name in weights if name.startswith(f"{prefix}/"))
    return {name.removeprefix(f"{prefix}/"): weights[name] for name in names}


class Checkpoint:
    """Saves and restores arrays, metadata and the state of `rng`."""

    def __init__(self, path: Path, rng: np.random.Generator) -> None:
        self.path, self.rng, self.saved_at = path, rng, time.monotonic()

    @property
    def is_due(self) -> bool:
        interval = float(os.environ.get(INTERVAL_VARIABLE, INTERVAL_SECONDS))
        return time.monotonic() - self.saved_at >= interval

    def save(self, arrays: Weights, metadata: dict[str, Any]) -> None:
        header = {"facts": json.dumps(metadata), "random": json.dumps(self.rng.bit_generator.state)}
        with write_atomically(self.path) as temporary_path:
            write_weights(temporary_path, arrays, header)
        self.saved_at = time.monotonic()

    def load(self) -> tuple[Weights, dict[str, Any]] | None:
        try:
            arrays = safetensors.numpy.load_file(self.path)
            with safetensors.safe_open(self.path, "numpy") as file:
                header = file.metadata()
        except (FileNotFoundError, safetensors.SafetensorError):
            return None
        self.rng.bit_generator.state = json.loads(header["random"])
        return arrays, json.loads(header["facts"])
