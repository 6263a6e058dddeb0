"""Distributes concurrent jobs over the visible GPUs."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def count_gpus() -> int:
    """Return the number of GPUs, honouring CUDA_VISIBLE_DEVICES."""
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


class GpuSlots:
    """Calls `count_devices` once, when the first job needs a device."""

    def __init__(self, count_devices: Callable[[], int], jobs_per_gpu: int) -> None:
        self.count_devices, self.jobs_per_gpu = count_devices, jobs_per_gpu
        self.job_counts: list[int] | None = None
        self.condition = threading.Condition()

    @contextmanager
    def acquire_device(self, requested_device: str) -> Iterator[str]:
        """Block until a GPU slot is free and yield its device, or `requested_device` if no GPU."""
        with self.condition:
            if self.job_counts is None:
                self.job_counts = [0] * self.count_devices()
            if job_counts := self.job_counts:
                self.condition.wait_for(lambda: min(job_counts) < self.jobs_per_gpu)
                gpu_index = job_counts.index(min(job_counts))
                job_counts[gpu_index] += 1
        if not job_counts:
            yield requested_device
            return
        try:
            yield f"cuda:{gpu_index}"
        finally:
            with self.condition:
                job_counts[gpu_index] -= 1
                self.condition.notify()
