"""Device selection, reproducible arithmetic, and transfers to a device."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import torch
import torch.utils.deterministic
from numpy.typing import NDArray
from torch import Tensor

from recproof.core.errors import RecproofError


def resolve_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda":
        # cuBLAS reads this once, at its first call.
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        if not torch.cuda.is_available():
            raise RecproofError("`device` is cuda, but torch finds no GPU. Set it to auto or cpu.")
        if device.index:
            torch.cuda.set_device(device)
    return device


def get_device_name(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()


@contextmanager
def set_determinism(mode: str) -> Iterator[None]:
    """Unlike `torch.use_deterministic_algorithms`, this does not import torch's compiler."""
    previous_mode = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode(mode)
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(previous_mode)


def allow_unordered_writes() -> AbstractContextManager[None]:
    """Skip torch's sort before indexed writes whose result does not depend on their order."""
    return set_determinism("default")


@contextmanager
def use_reproducible_arithmetic(device: torch.device) -> Iterator[None]:
    """On a GPU, select deterministic kernels and full float32 precision, then restore the flags."""
    if device.type != "cuda":
        yield
        return
    cudnn: Any = torch.backends.cudnn
    flags = [
        (torch.backends.cuda.matmul, "fp32_precision", "ieee"),
        (cudnn.conv, "fp32_precision", "ieee"),
        (cudnn.rnn, "fp32_precision", "ieee"),
        (cudnn, "benchmark", False),
        (torch.utils.deterministic, "fill_uninitialized_memory", False),
    ]
    previous_flags = [(module, name, getattr(module, name)) for module, name, _ in flags]
    try:
        for flag in flags:
            setattr(*flag)
        with set_determinism("error"):
            yield
    finally:
        for flag in previous_flags:
            setattr(*flag)


@contextmanager
def flush_subnormals() -> Iterator[None]:
    """Weight decay drives unused weights below 1e-38, where Intel's processors compute slowly."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@cache
def _has_float32_onednn() -> bool:
    """Whether the `bf16` precision selects oneDNN, and oneDNN still multiplies in float32.

    torch selects it on processors with AVX512-BF16. It rounds to bfloat16 only with AMX.
    """
    # `check-gpu` also runs on releases of torch that predate `get_capabilities`.
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16")) and not capabilities.get("amx_bf16", True)


@contextmanager
def use_onednn_matmul(device: torch.device) -> Iterator[None]:
    """Multiply float32 matrices with AVX-512 on AMD processors, where MKL is half as fast.

    oneDNN compiles a kernel for each new shape, so the shapes must repeat.
    """
    if device.type != "cpu" or not _has_float32_onednn():
        yield
        return
    mkldnn: Any = torch.backends.mkldnn
    matmul = mkldnn.matmul
    previous_precision, matmul.fp32_precision = matmul.fp32_precision, "bf16"
    try:
        yield
    finally:
        matmul.fp32_precision = previous_precision


def to_device(
    array: NDArray[Any] | Tensor, device: torch.device, dtype: torch.dtype | None = None
) -> Tensor:
    """Copy from pinned memory, since a plain copy would wait for all queued GPU work."""
    tensor = torch.as_tensor(array, dtype=dtype)
    if tensor.device.type == device.type:
        return tensor
    if device.type == "cuda":
        if torch.cuda.is_current_stream_capturing():
            raise RuntimeError("a captured step must not read a host array: replays would reuse it")
        tensor = tensor.pin_memory()
    return tensor.to(device, non_blocking=True)
