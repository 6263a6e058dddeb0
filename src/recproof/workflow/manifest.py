"""The manifest of a published study, which names the run behind each cell."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from recproof.core.artifacts import read_typed_record, write_atomically, write_record

RESULTS = Path("results")
MANIFEST = "record/manifest.json"


class ManifestRun(BaseModel):
    output: str
    dataset: str
    row: str
    point: int | float | None = None
    seed: int
    run: Path
    evaluation: Path
    model: str | None
    """None for another program's predictions."""
    is_main: bool
    """Whether serving can select the run."""


class Manifest(BaseModel):
    title: str
    task: str
    is_synthetic: bool
    artifacts: list[Path]
    key: str
    """The key of the study's report job."""
    complete: bool
    files: list[str]
    """The published files, relative to the study's directory."""
    private_outputs: list[str] | None = None
    """None in release 1's manifests."""
    runs: list[ManifestRun]

    def may_contain_private_data(self, suite: str) -> bool:
        """Return whether release 1, which had no private directory, published a user's data."""
        return self.private_outputs is None and not self.is_synthetic and suite != "public"


def read_manifest(study_directory: Path) -> Manifest:
    return read_typed_record(Manifest, study_directory, MANIFEST)


def read_all_manifests(root: Path = Path()) -> Iterator[tuple[Path, Manifest]]:
    """Yield the directory and the manifest of each published study, in every suite."""
    for path in sorted((root / RESULTS).glob(f"*/*/{MANIFEST}")):
        yield path.parents[1], read_manifest(path.parents[1])


def write_manifest(study_directory: Path, manifest: Manifest) -> None:
    with write_atomically(study_directory / MANIFEST) as temporary_path:
        write_record(temporary_path, manifest.model_dump(mode="json", exclude_defaults=True))
