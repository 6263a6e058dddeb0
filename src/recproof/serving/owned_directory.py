"""Temporary directories that a model owns."""

import os
import shutil
import weakref
from pathlib import Path
from tempfile import mkdtemp


def _remove_directory(path: Path, owner_pid: int) -> None:
    # A forked worker must not delete the directory that its parent still uses.
    if os.getpid() == owner_pid:
        shutil.rmtree(path, ignore_errors=True)


class OwnedDirectory:
    """A private temporary directory that is deleted with this object, or at exit."""

    def __init__(self) -> None:
        self.path = Path(mkdtemp(prefix="recproof-"))
        self.remove = weakref.finalize(self, _remove_directory, self.path, os.getpid())
