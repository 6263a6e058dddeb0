"""Writes a study's tables in each format, and its scores and learning curves."""

from importlib import import_module
from pathlib import Path

from recproof.core.artifacts import Job, Metadata
from recproof.planning.study_plan import StudyPlan
from recproof.reporting.flags import list_table_flags
from recproof.reporting.formats import FLAG_PREFIX, FORMATS
from recproof.reporting.records import write_records
from recproof.reporting.results import Results


def run_stage(job: Job[StudyPlan], output_directory: Path) -> Metadata:
    results = Results(job.settings)
    for name, output in job.settings.study.outputs.items():
        view = results.get_view(name)
        table = import_module(f"recproof.reporting.outputs.{output.kind}").build_table(output, view)
        table.name = f"{job.settings.name}-{name}"
        table.legend += view.collect_legend()
        table.notes += view.collect_notes() + [
            FLAG_PREFIX + flag for flag in list_table_flags(view)
        ]
        directory = output_directory / job.settings.get_output_directory(name)
        directory.mkdir(exist_ok=True)
        for suffix, render in FORMATS.items():
            (directory / f"{name}.{suffix}").write_text(render(table), encoding="utf-8")
    write_records(results, output_directory / "record")
    return {}
