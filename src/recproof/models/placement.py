"""The rule by which `device: auto` leaves a job on the CPU."""

from pathlib import Path

from recproof.core.artifacts import read_record
from recproof.models.settings import ModelSettings


def select_device(requested: str, settings: ModelSettings, split_directory: Path) -> str:
    """Return "cpu" for an "auto" job that is too small to repay a GPU's start-up time."""
    if (
        requested == "auto"
        and read_record(split_directory)["rows"]["train"] < settings.min_gpu_rows
    ):
        return "cpu"
    return requested
