"""Finds unreferenced artifacts. Raw data and crawls are never collected."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from recproof.core.artifacts import CHECKPOINTS, RECORD, ArtifactRecord, read_typed_record
from recproof.core.errors import RecproofError
from recproof.planning.config import read_config
from recproof.planning.planner import Planner
from recproof.workflow.job_runner import run_job
from recproof.workflow.manifest import read_all_manifests
from recproof.workflow.serving_runs import list_serving_runs
from recproof.workflow.store import KEY_PATTERN, STORE, list_artifacts


def _list_published_artifacts() -> Iterator[Path]:
    for _, manifest in read_all_manifests():
        yield from manifest.artifacts
        yield from (path for run in manifest.runs for path in (run.run, run.evaluation))


def _list_planned_artifacts() -> Iterator[Path]:
    """Yield the planned directories: an interrupted run's are in no manifest yet."""
    planner = Planner(read_config(Path("workflow"), {}, run_job))
    for name in planner.config.studies:
        if not planner.find_unknown_files(name):
            planner.plan_study(name)
            planner.plan_searches(name)
    yield from (job.directory for job in planner.jobs.values())
    yield from filter(None, (dataset.imported for dataset in planner.config.datasets.values()))


def find_garbage() -> list[Path]:
    """Return the directories that no manifest and no planned job depends on."""
    try:
        pending_directories = [*_list_published_artifacts(), *_list_planned_artifacts()]
    except RecproofError as error:
        raise RecproofError(f"cannot tell what is still needed: {error}") from None
    live_directories = set()
    serving_runs = defaultdict(list)
    for directory, served in [*list_serving_runs(Path()), *list_serving_runs(STORE)]:
        serving_runs[served].append(directory)
    while pending_directories:
        if (directory := pending_directories.pop()) not in live_directories:
            live_directories.add(directory)
            pending_directories += serving_runs[directory]
            root = Path() if (directory / RECORD).exists() else STORE
            if (root / directory / RECORD).exists():
                inputs = read_typed_record(ArtifactRecord, root / directory).inputs.values()
                pending_directories += [path.parent if path.is_file() else path for path in inputs]
    keys = {directory.name for directory in live_directories}
    checkpoints = [path for path in CHECKPOINTS.glob(KEY_PATTERN) if path.name not in keys]
    store_directories = [
        STORE / directory for directory in sorted(list_artifacts(STORE) - live_directories)
    ]
    store_directories += sorted(STORE.rglob(".*.partial"))
    return [*sorted(list_artifacts() - live_directories), *sorted(checkpoints), *store_directories]


def compute_sizes(directories: Iterable[Path]) -> dict[Path, int]:
    """Return each directory's size in bytes. A hard-linked file counts in the first only."""
    sizes, seen_inodes = {}, set[tuple[int, int]]()
    for directory in directories:
        statuses = (path.lstat() for path in directory.rglob("*"))
        size_by_inode = {(status.st_dev, status.st_ino): status.st_size for status in statuses}
        sizes[directory] = sum(size_by_inode[inode] for inode in size_by_inode.keys() - seen_inodes)
        seen_inodes.update(size_by_inode)
    return sizes
