"""Writes a study's chapter of the report, and a page of its own if it has private outputs."""

import json
from pathlib import Path

from recproof.core.artifacts import Job, Metadata, write_json
from recproof.planning.study_plan import PRIVATE_DIRECTORY, StudyPlan
from recproof.reporting.chapter import build_chapter
from recproof.reporting.page import CHAPTER, REPORT, Chapter, read_verdict_records, render_page
from recproof.reporting.results import Results


def run_stage(job: Job[StudyPlan], output_directory: Path) -> Metadata:
    study_plan, results = job.settings, Results(job.settings)
    tables = {
        name: json.loads(
            (
                job.inputs["tables"] / study_plan.get_output_directory(name) / f"{name}.json"
            ).read_bytes()
        )
        for name in study_plan.study.outputs
    }
    shared_tables = {name: tables[name] for name in tables if not study_plan.is_private(name)}
    write_json(output_directory / CHAPTER, build_chapter(results, shared_tables))
    if shared_tables != tables:
        chapter = Chapter(
            name=study_plan.name,
            title=study_plan.study.title,
            content=build_chapter(results, tables),
            directories=(job.inputs["tables"], job.inputs["figures"]),
            is_synthetic=any(dataset.is_synthetic for dataset in study_plan.datasets.values()),
            **read_verdict_records(job.inputs["tables"] / "record"),
        )
        (output_directory / PRIVATE_DIRECTORY).mkdir()
        (output_directory / PRIVATE_DIRECTORY / REPORT).write_text(
            render_page(study_plan.suite, [chapter]), encoding="utf-8"
        )
    return {}
