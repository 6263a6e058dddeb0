"""Resource functions: the memory, runtime and GPUs that a job requests from a cluster."""

from collections.abc import Callable
from typing import Any

from recproof.core.artifacts import Job
from recproof.models.settings import TrainSettings
from recproof.workflow.session import Session

BASE_MEMORY_MB, MEMORY_MB_PER_MILLION_ROWS = 1000, 2000
BASE_MINUTES, MAX_MINUTES = 30, 2880

ResourceFunction = Callable[[Any], int]


def can_use_gpu(job: Job[Any]) -> bool:
    is_torch_job = isinstance(job.settings, TrainSettings) and job.settings.model.uses_torch
    return is_torch_job and job.device != "cpu"


class ResourceEstimator:
    def __init__(self, session: Session) -> None:
        self._session = session

    def _scale_by_rows(self, rate_per_million: int, wildcards: Any) -> int:
        return rate_per_million * self._session.config.datasets[wildcards.dataset].rows // 10**6

    def estimate_memory_mb(self, wildcards: Any) -> int:
        return BASE_MEMORY_MB + self._scale_by_rows(MEMORY_MB_PER_MILLION_ROWS, wildcards)

    def estimate_runtime(self, minutes_per_million_rows: int) -> ResourceFunction:
        return lambda wildcards: min(
            BASE_MINUTES + self._scale_by_rows(minutes_per_million_rows, wildcards), MAX_MINUTES
        )

    def count_gpus(self, rule: str) -> ResourceFunction:
        """Return a function that requests a GPU for a torch model, if `device` is `cuda`."""
        is_cuda = self._session.config.params.device == "cuda"
        return lambda wildcards: int(
            is_cuda and can_use_gpu(self._session.match_job(rule, wildcards))
        )
