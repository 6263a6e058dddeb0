"""Copies keyed results to the readable names under `results/<suite>/`."""

import json
import logging
import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from recproof.core.artifacts import (
    RECORD,
    write_atomically,
    write_json,
)
from recproof.core.git_ignore import GITIGNORE, create_ignored_directory
from recproof.planning.planner import StudyJobs
from recproof.planning.study_plan import PRIVATE_DIRECTORY, StudyPlan
from recproof.reporting.page import (
    CHAPTER,
    REPORT,
    Chapter,
    read_chapter_content,
    read_verdict_records,
    render_page,
)
from recproof.workflow.manifest import (
    MANIFEST,
    RESULTS,
    Manifest,
    ManifestRun,
    read_manifest,
    write_manifest,
)
from recproof.workflow.retention import retain_omitted_outputs

logger = logging.getLogger(__name__)

_OUTPUT_PATTERNS = ("*.csv", "*.md", "*.tex", "*.svg", "*.pdf")
_PUBLISHED_PATTERNS = (
    *_OUTPUT_PATTERNS,
    "record/*",
    *(f"{PRIVATE_DIRECTORY}/{pattern}" for pattern in _OUTPUT_PATTERNS),
)


def publish_study(jobs: StudyJobs) -> None:
    """Publish the study. After a failure, its tables are rendered without the failed runs."""
    study_plan = jobs.report.settings
    study_directory = RESULTS / study_plan.suite / study_plan.name
    previous = read_manifest(study_directory) if (study_directory / MANIFEST).exists() else None
    if previous and _should_keep_previous(previous, jobs):
        return
    private_outputs = list(filter(study_plan.is_private, study_plan.study.outputs))
    omitted_outputs = study_plan.study.omitted_outputs
    with TemporaryDirectory() as temporary_name:
        temporary_directory = Path(temporary_name)
        files = _collect_files(jobs, temporary_directory, bool(private_outputs))
        if private_outputs:
            create_ignored_directory(study_directory / PRIVATE_DIRECTORY)
        if previous and omitted_outputs:
            files = retain_omitted_outputs(
                study_plan, files, study_directory, previous.files, temporary_directory
            )
        _replace_files(study_directory, files, previous.files if previous else [])
    manifest = Manifest(
        title=study_plan.study.title,
        task=study_plan.study.task,
        is_synthetic=any(dataset.is_synthetic for dataset in study_plan.datasets.values()),
        artifacts=[job.directory for job in (jobs.tables, jobs.figures, jobs.report)],
        key=jobs.report.directory.name,
        complete=jobs.report.record.exists(),
        files=list(files),
        private_outputs=private_outputs,
        runs=_list_finished_runs(study_plan),
    )
    if previous and omitted_outputs:
        manifest.runs += [run for run in previous.runs if run.output in omitted_outputs]
        manifest.private_outputs = (
            None
            if previous.private_outputs is None
            else private_outputs
            + [name for name in previous.private_outputs if name in omitted_outputs]
        )
    write_manifest(study_directory, manifest)


def _collect_files(
    jobs: StudyJobs, temporary_directory: Path, has_private_outputs: bool
) -> dict[str, Path]:
    """Return each published name's source path. Unfinished jobs run in `temporary_directory`."""
    directories: dict[str, Path] = {}
    for job in (jobs.tables, jobs.figures, jobs.report):
        if job.record.exists():
            directories[job.rule] = job.directory
        else:
            output_directory = directories[job.rule] = temporary_directory / job.rule
            output_directory.mkdir()
            stage = import_module(job.modules[0])
            stage.run_stage(replace(job, inputs=directories), output_directory)
    files = {
        str(path.relative_to(directory)): path
        for directory in (directories["tables"], directories["figures"])
        for pattern in _PUBLISHED_PATTERNS
        for path in sorted(directory.glob(pattern))
    }
    files[f"record/{CHAPTER}"] = directories["report"] / CHAPTER
    if has_private_outputs:
        files[f"{PRIVATE_DIRECTORY}/{REPORT}"] = directories["report"] / PRIVATE_DIRECTORY / REPORT
    return files


def _list_finished_runs(study_plan: StudyPlan) -> list[ManifestRun]:
    study = study_plan.study
    return [
        ManifestRun(
            **dict(cell),
            model=study.rows[cell.row].model,
            is_main=cell.output == study.tuned_table and not study.rows[cell.row].leakage,
        )
        for cell in study_plan.cells
        if cell.run and (cell.run / RECORD).exists()
    ]


def _should_keep_previous(previous: Manifest, jobs: StudyJobs) -> bool:
    """Keep complete tables of the same key, and any tables if no evaluation has finished."""
    if previous.key == jobs.report.directory.name:
        return previous.complete and not jobs.report.record.exists()
    cells = jobs.report.settings.cells
    return not any(cell.evaluation and (cell.evaluation / RECORD).exists() for cell in cells)


def _replace_files(directory: Path, files: dict[str, Path], previous_names: list[str]) -> None:
    """Copy `files` into `directory`. Only previously published files are deleted."""
    outdated_names = set(previous_names) - set(files)
    for path in list(directory.rglob("*")):
        if str(path.relative_to(directory)) in outdated_names:
            path.unlink()
    for name, path in files.items():
        with write_atomically(directory / name) as temporary_path:
            shutil.copyfile(path, temporary_path)


def is_published(suite: str, study: str) -> bool:
    return (RESULTS / suite / study / MANIFEST).exists()


def publish_suite(suite: str, current_keys: dict[str, str | None]) -> Path:
    """Concatenate the published studies, and mark those whose key is outdated."""
    directory = RESULTS / suite
    chapters, metrics = [], {}
    shareable_names = []
    for name, key in current_keys.items():
        manifest, record = read_manifest(directory / name), directory / name / "record"
        if not manifest.may_contain_private_data(suite):
            shareable_names.append(name)
        warning = ""
        if manifest.key != key:
            command = f"snakemake --cores all {name} --config suite={suite}"
            warning = f"made with other settings, data or code. To renew it, run: {command}"
            logger.warning("Warning: %s was %s", directory / name, warning)
        elif not manifest.complete:
            warning = "some jobs failed, and their cells say so. The causes are under logs/."
        chapter = Chapter(
            name=name,
            title=manifest.title,
            content=read_chapter_content(record),
            directories=(directory / name,),
            is_synthetic=manifest.is_synthetic,
            warning=warning,
            **read_verdict_records(record),
        )
        chapters.append(chapter)
        metrics[name] = json.loads((record / "metrics.json").read_bytes())
    contents = {
        file_name: _concatenate_csv(
            [directory / name / "record" / file_name for name in current_keys]
        )
        for file_name in ("scores.csv", "claims.csv", "curves.csv")
    }
    for name, content in (contents | {REPORT: render_page(suite, chapters).encode()}).items():
        with write_atomically(directory / name) as temporary_path:
            temporary_path.write_bytes(content)
    with write_atomically(directory / "metrics.json") as temporary_path:
        write_json(temporary_path, metrics)
    if len(shareable_names) == len(chapters):
        shareable_names.append(REPORT)
    _remove_ignore_patterns(directory / GITIGNORE, shareable_names)
    return directory / REPORT


def _concatenate_csv(paths: list[Path]) -> bytes:
    """Pad the rows of an earlier release's file, whose columns are a prefix of the present ones."""
    files = [path.read_bytes().partition(b"\n") for path in paths]
    header = max((header for header, _, _ in files), key=len)
    bodies = (
        body.replace(b"\n", b"," * (header.count(b",") - own_header.count(b",")) + b"\n")
        for own_header, _, body in files
    )
    return header + b"\n" + b"".join(bodies)


def _remove_ignore_patterns(ignore_path: Path, names: list[str]) -> None:
    """Reverse `exclude_private_files` for release 1's results that have been published again."""
    if ignore_path.exists():
        patterns = {f"/{name}".encode() for name in names}
        lines = ignore_path.read_bytes().splitlines(keepends=True)
        ignore_path.write_bytes(b"".join(line for line in lines if line.strip() not in patterns))
