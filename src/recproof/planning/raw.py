"""Finds a data set's raw files, and their fingerprints."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from recproof.core.artifacts import RECORD, DamagedArtifactError, Job, read_record
from recproof.data.raw_files import RAW, SNAPSHOT, check_checksum, find_in_mirrors
from recproof.data.settings import GENERATORS, Dataset, GenerateSettings, RawFile
from recproof.planning.hashes import compute_content_hash
from recproof.planning.jobs import RawInput, make_job

UNKNOWN_HASH = "unknown"


@dataclass
class RawFiles:
    inputs: dict[str, RawInput] = field(default_factory=dict)
    # Missing files without a pinned hash. Planning must wait until they are fetched.
    unhashed_paths: list[Path] = field(default_factory=list)
    # Missing files that need a manual download.
    manual_paths: list[Path] = field(default_factory=list)
    generation: Job[GenerateSettings] | None = None
    is_import_pending: bool = False
    # The hash of each existing file, by role.
    content_hashes: dict[str, str] = field(default_factory=dict)

    def apply_replacements(self, recorded_hashes: dict[str, str]) -> dict[str, RawInput]:
        """Return `inputs`, keyed by content where a file differs from `recorded_hashes`."""
        return self.inputs | {
            role: replace(self.inputs[role], fingerprint=content_hash)
            for role, content_hash in self.content_hashes.items()
            if content_hash != recorded_hashes[role]
        }


def get_raw_path(dataset: str, file: RawFile) -> Path:
    """Return the file's path. A workspace copy takes precedence over a mirror's."""
    names = (file.name, *file.substitutes)
    local_names = [name for name in names if (RAW / dataset / name).is_file()]
    mirrored_names = [name for name in names if find_in_mirrors(dataset, name)]
    return RAW / dataset / [*local_names, *mirrored_names, file.name][0]


def choose_source(name: str, dataset: Dataset) -> Dataset:
    """Use the data set's files if they are obtainable, and otherwise its crawl."""

    def is_obtainable(file: RawFile) -> bool:
        path = get_raw_path(name, file)
        return bool(file.can_be_downloaded or path.is_file() or find_in_mirrors(name, path.name))

    snapshot = RawFile(name=SNAPSHOT)
    has_files = dataset.files and all(map(is_obtainable, dataset.files.values()))
    has_crawl = dataset.crawl and (dataset.crawl.is_file() or is_obtainable(snapshot))
    if has_files or (dataset.files and not has_crawl):
        return dataset.model_copy(update={"crawl": None})
    crawled = {"format": "crawl", "files": {"reviews": snapshot}, "options": {}}
    return dataset.model_copy(update=crawled)


def find_raw_files(name: str, dataset: Dataset, is_dry_run: bool = False) -> RawFiles:
    """Locate the raw files. A dry run uses `UNKNOWN_HASH` for unpinned missing files."""
    if dataset.imported:
        return _find_imported_files(dataset.imported)
    if dataset.generator:
        names = {role: file.name for role, file in dataset.files.items()}
        settings = GenerateSettings(generator=dataset.generator, format=dataset.format, files=names)
        return _find_generated_files(name, settings)
    raw, can_crawl = RawFiles(), dataset.crawl and dataset.crawl.is_file()
    for role, file in dataset.files.items():
        path = get_raw_path(name, file)
        # A pinned table is the same whichever of its sources it was cleaned from.
        pinned_hash = file.sha256 or dataset.table_sha256
        if path.is_file():
            content_hash = raw.content_hashes[role] = compute_content_hash(path)
            check_checksum(path, content_hash, file.sha256)
            raw.inputs[role] = RawInput(path, pinned_hash or content_hash)
        elif not (file.can_be_downloaded or can_crawl or find_in_mirrors(name, path.name)):
            raw.manual_paths.append(path)
            if pinned_hash:
                raw.inputs[role] = RawInput(path, pinned_hash)
        elif pinned_hash or is_dry_run:
            raw.inputs[role] = RawInput(path, pinned_hash or UNKNOWN_HASH, dependency=path)
        else:
            raw.unhashed_paths.append(path)
    return raw


def _find_imported_files(directory: Path) -> RawFiles:
    record_path = directory / RECORD
    if not record_path.exists():
        rows = RawInput(directory, UNKNOWN_HASH, record_path)
        return RawFiles({"rows": rows}, is_import_pending=True)
    record = read_record(directory)
    return RawFiles({"rows": RawInput(directory / record["file"], record["sha256"], record_path)})


def _find_generated_files(name: str, settings: GenerateSettings) -> RawFiles:
    job = make_job("generate", name, settings, modules=[f"{GENERATORS}.{settings.generator.name}"])
    paths = {role: job.directory / file for role, file in settings.files.items()}
    inputs = {role: RawInput(path, job.directory.name, job.record) for role, path in paths.items()}
    raw = RawFiles(inputs, generation=job)
    # `repair_workspace` deletes incomplete generated data, which is then generated again.
    with suppress(FileNotFoundError, DamagedArtifactError):
        generated_hashes = read_record(job.directory)["sha256"]
        raw.content_hashes = {role: compute_content_hash(path) for role, path in paths.items()}
        raw.inputs = raw.apply_replacements(generated_hashes)
    return raw
