"""Starts Snakemake in a workspace."""

import json
import multiprocessing
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import IO

from recproof.core.errors import RecproofError

type SnakemakeProcess = tuple[subprocess.Popen[bytes], Connection]

_idle_processes: list[SnakemakeProcess] = []


def build_arguments(
    arguments: Sequence[str], cores: int | None, config: Mapping[str, str], is_dry_run: bool = False
) -> list[str]:
    # Snakemake's options take any number of values, so the targets come first.
    options = ["--cores", str(cores or "all")]
    if cores:
        # Overrides `cores` in params.yaml.
        config = {**config, "cores": str(cores)}
    if config:
        options += ["--config", *(f"{key}={value}" for key, value in config.items())]
    mode = ["--dry-run"] if is_dry_run else ["--quiet", "all"]
    return [*arguments, *options, *mode]


def run_study(
    root: Path, suite: str, study: str, tuned_dataset: str | None, cores: int | None, lock: IO[str]
) -> int:
    """Tune on `tuned_dataset` if one is given, then run `study`. Return the exit status."""
    config = {"suite": suite}
    if tuned_dataset:
        tuning_config = config | {"tune_datasets": json.dumps([tuned_dataset])}
        arguments = build_arguments([f"tune-{study}"], cores, tuning_config)
        if status := run_snakemake(root, arguments, lock):
            return status
    return run_snakemake(root, build_arguments([study], cores, config), lock)


def _start_process() -> SnakemakeProcess:
    connection, child_connection = multiprocessing.Pipe()
    with child_connection:
        descriptor, module = child_connection.fileno(), "recproof.workflow.snakemake_process"
        command = [sys.executable, "-P", "-m", module, str(descriptor)]
        return subprocess.Popen(command, pass_fds=[descriptor]), connection


@contextmanager
def prestart_snakemake() -> Iterator[None]:
    """Let the next `run_snakemake` import its modules, for a second, while the caller prepares."""
    _idle_processes.append(_start_process())
    try:
        yield
    finally:
        while _idle_processes:
            process, connection = _idle_processes.pop()
            with process, connection:
                process.kill()


def run_snakemake(root: Path, arguments: list[str], lock: IO[str] | None) -> int:
    """Return Snakemake's exit status. The child process shares the caller's workspace `lock`."""
    process, connection = _idle_processes.pop() if _idle_processes else _start_process()
    # The child exits when the connection closes.
    with process, connection:
        connection.send((root.resolve(), arguments, bool(lock)))
        if lock:
            send_handle(connection, lock.fileno(), process.pid)
        process.wait()
    # Snakemake can exit without a message if it cannot write its metadata.
    if process.returncode and not shutil.disk_usage(root).free >> 20:
        raise RecproofError(
            f"the disk of {root.resolve()} is full. Free some space, and run again."
        )
    return process.returncode
