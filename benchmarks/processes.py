"""Run one side of a comparison in a new, single-threaded process."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.environments import BENCHMARK_DIRECTORY, prepare_peer_python

_INHERITED = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join(
        str(Path(path).resolve()) for path in (BENCHMARK_DIRECTORY.parent, *_INHERITED)
    ),
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA")},
    # RecBole cannot read its checkpoints without it.
    "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1",
}


class SubprocessError(Exception):
    pass


@dataclass(frozen=True)
class ProcessResult:
    """`seconds` and `mb` cover the whole process, including its imports."""

    seconds: float
    mb: float
    return_value: Any = None


def run_command(*arguments: object, directory: Path | None = None) -> ProcessResult:
    with TemporaryDirectory() as work_directory:
        report_path = Path(work_directory, "report")
        process = subprocess.run(
            [
                sys.executable,
                "-I",
                BENCHMARK_DIRECTORY / "measure_process.py",
                report_path,
                *map(str, arguments),
            ],
            cwd=directory,
            env=os.environ | ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if process.returncode:
            raise SubprocessError(f"exit status {process.returncode}:\n{process.stdout[-2000:]}")
        return ProcessResult(*map(float, report_path.read_text().split()))


def _call_function(
    python: object, function: str, arguments: Any, directory: Path | None
) -> ProcessResult:
    with TemporaryDirectory() as work_directory:
        message_path = Path(work_directory, "letter")
        message_path.write_bytes(pickle.dumps((function, arguments)))
        result = run_command(
            python, "-m", "benchmarks.subprocess_worker", message_path, directory=directory
        )
        return replace(result, return_value=pickle.loads(message_path.read_bytes()))


def call_in_subprocess(function: Callable[..., Any], *arguments: object) -> ProcessResult:
    return _call_function(
        sys.executable, f"{function.__module__}:{function.__name__}", arguments, None
    )


def call_peer(peer: str, function: str, work_directory: Path, *arguments: object) -> ProcessResult:
    """Call `module:function` of `peers/`. Pass arrays as files, since NumPy versions differ."""
    return _call_function(
        prepare_peer_python(peer), f"benchmarks.peers.{function}", arguments, work_directory
    )
