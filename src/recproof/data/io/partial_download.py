"""The bytes that a download has received, kept on disk so that a later job can resume it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from recproof.core.artifacts import write_atomically, write_json


@dataclass(frozen=True)
class Representation:
    """One version of a URL's content. Byte ranges combine only within a representation."""

    url: str
    # A strong ETag or a Last-Modified date, as If-Range accepts.
    validator: str | None
    content_encoding: str


class PartialDownload:
    def __init__(self, target: Path) -> None:
        # git and DVC ignore *.partial.
        self.path = target.with_name(f".{target.name}.body.partial")
        self._metadata_path = target.with_name(f".{target.name}.metadata.partial")

    def get_size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def get_resume_offset(self) -> int:
        """Return 0 without a validator, since a changed file could not be detected."""
        representation = self.read_representation()
        return self.get_size() if representation and representation.validator else 0

    def read_representation(self) -> Representation | None:
        if not self._metadata_path.exists():
            return None
        return Representation(**json.loads(self._metadata_path.read_bytes()))

    def reset_body(self, representation: Representation) -> None:
        # The body goes first, so that a kill cannot pair old bytes with a new validator.
        self.delete_files()
        with write_atomically(self._metadata_path) as temporary_path:
            write_json(temporary_path, asdict(representation))

    def delete_files(self) -> None:
        self.path.unlink(missing_ok=True)
        self._metadata_path.unlink(missing_ok=True)
