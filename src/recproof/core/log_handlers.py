"""Handlers for the `recproof` logger, which all module loggers propagate to."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

_PACKAGE_LOGGER = logging.getLogger("recproof")


class _TerminalHandler(logging.Handler):
    """Writes to the current `sys.stderr`, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        with tqdm.external_write_mode(sys.stderr, nolock=True):
            # One write, so that concurrent jobs' lines do not interleave.
            sys.stderr.write(self.format(record) + "\n")
            sys.stderr.flush()


_TERMINAL_HANDLER = _TerminalHandler()


def log_to_terminal(level: int = logging.INFO) -> None:
    """Write the package's records of at least `level` to standard error."""
    _PACKAGE_LOGGER.setLevel(logging.INFO)
    _TERMINAL_HANDLER.setLevel(level)
    _PACKAGE_LOGGER.addHandler(_TERMINAL_HANDLER)


@contextmanager
def log_to_file(file: IO[str]) -> Iterator[None]:
    """Write a job's records to `file`. Warnings also reach the terminal."""
    handler = logging.StreamHandler(file)
    log_to_terminal(logging.WARNING)
    _PACKAGE_LOGGER.addHandler(handler)
    try:
        yield
    finally:
        _PACKAGE_LOGGER.removeHandler(handler)
