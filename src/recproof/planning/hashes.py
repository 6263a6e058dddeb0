"""Content hashes of raw files, cached for the large ones."""

import hashlib
from pathlib import Path

from recproof.core.artifacts import compute_sha256, write_atomically

_CACHE_DIRECTORY = Path(".snakemake/hashes")
LARGE_BYTES = 8 << 20


class _HashCache:
    """One file per hash. Writes can be deferred, because a dry run must not write."""

    def __init__(self) -> None:
        self._unwritten_hashes: dict[Path, str] = {}
        self._is_deferring = False

    def defer_writes(self) -> None:
        self._is_deferring = True

    def resume_writes(self) -> None:
        self._is_deferring = False
        while self._unwritten_hashes:
            cache_path, content_hash = self._unwritten_hashes.popitem()
            with write_atomically(cache_path) as temporary_path:
                temporary_path.write_text(content_hash)

    def get_hash(self, path: Path, cache_path: Path) -> str:
        if cache_path.exists():
            return cache_path.read_text()
        content_hash = self._unwritten_hashes.get(cache_path) or compute_sha256(path)
        self._unwritten_hashes[cache_path] = content_hash
        if not self._is_deferring:
            self.resume_writes()
        return content_hash


CACHE = _HashCache()


def compute_content_hash(path: Path, root: Path = Path()) -> str:
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        hashes = [
            (file.relative_to(path).as_posix(), compute_content_hash(file, root)) for file in files
        ]
        return hashlib.sha256(repr(hashes).encode()).hexdigest()
    status = path.stat()
    if status.st_size < LARGE_BYTES:
        return compute_sha256(path)
    # A copy can carry any modification time, but only the system sets the change time.
    identity = (
        str(path.resolve()),
        status.st_ino,
        status.st_size,
        status.st_mtime_ns,
        status.st_ctime_ns,
    )
    cache_name = hashlib.sha256(repr(identity).encode()).hexdigest()
    return CACHE.get_hash(path, root / _CACHE_DIRECTORY / cache_name)
