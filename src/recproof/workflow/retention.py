"""Retains the published outputs that the `tables` of `params.yaml` did not select."""

import csv
import json
from collections.abc import Callable, Iterable
from io import StringIO
from pathlib import Path

from recproof.planning.study_plan import PRIVATE_DIRECTORY, StudyPlan
from recproof.reporting.page import CHAPTER, REPORT

_CLAIM_RECORDS = ("record/claims.csv", "record/claims.json", "record/headlines.json")


def retain_omitted_outputs(
    study_plan: StudyPlan,
    files: dict[str, Path],
    published_directory: Path,
    published_names: Iterable[str],
    scratch_directory: Path,
) -> dict[str, Path]:
    """Return `files`, the source path of each published name, merged with the last publication."""
    study = study_plan.study
    stems = set(study.omitted_outputs)
    record_names = set(_CLAIM_RECORDS) if not study.claims else set()
    if study.tuned_table in stems:
        record_names.add("record/curves.csv")
    if (private_report := f"{PRIVATE_DIRECTORY}/{REPORT}") not in files:
        record_names.add(private_report)
    merged_files = dict(files)
    for name in published_names:
        if not (path := published_directory / name).exists():
            continue
        if name in record_names or (path.stem in stems and not name.startswith("record/")):
            merged_files[name] = path
        elif merge := _MERGE_FUNCTIONS.get(name):
            old_text, new_text = (p.read_bytes().decode() for p in (path, files[name]))
            merged_files[name] = scratch_directory / path.name
            merged_files[name].write_bytes(merge(study_plan, old_text, new_text).encode())
    return merged_files


def _merge_scores(study_plan: StudyPlan, old_text: str, new_text: str) -> str:
    (_, *old_rows), (header, *new_rows) = (
        csv.reader(StringIO(text, newline="")) for text in (old_text, new_text)
    )
    column = header.index("table")
    retained_rows = [row for row in old_rows if row[column] in study_plan.study.omitted_outputs]
    # The previous order of tables keeps the diff of a committed file small.
    tables = list(dict.fromkeys(row[column] for row in old_rows + new_rows))
    rows = sorted(retained_rows + new_rows, key=lambda row: tables.index(row[column]))
    csv.writer(buffer := StringIO(), lineterminator="\n").writerows([header, *rows])
    return buffer.getvalue()


def _merge_by_table(study_plan: StudyPlan, old_text: str, new_text: str) -> str:
    retained_values = {
        table: values
        for table, values in json.loads(old_text).items()
        if table in study_plan.study.omitted_outputs
    }
    return json.dumps(retained_values | json.loads(new_text), indent=1) + "\n"


def _merge_chapter(study_plan: StudyPlan, old_text: str, new_text: str) -> str:
    old, new = json.loads(old_text), json.loads(new_text)
    retained_outputs = {
        name: output | {"is_retained": True}
        for name, output in old["outputs"].items()
        if name in study_plan.study.omitted_outputs
    }
    keys = {source["key"] for output in retained_outputs.values() for source in output["sources"]}
    new["outputs"] |= retained_outputs
    new["origins"] |= {key: origin for key, origin in old["origins"].items() if key in keys}
    return json.dumps(new, indent=1) + "\n"


_MERGE_FUNCTIONS: dict[str, Callable[[StudyPlan, str, str], str]] = {
    "record/scores.csv": _merge_scores,
    "record/metrics.json": _merge_by_table,
    f"record/{CHAPTER}": _merge_chapter,
}
