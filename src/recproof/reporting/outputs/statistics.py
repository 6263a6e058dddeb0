"""The sizes of the cleaned data sets."""

from collections import Counter

from recproof.planning.outputs import STATISTICS, Statistics
from recproof.reporting.coverage import collect_coverage_notes
from recproof.reporting.results import FAILED, View, read_cleaning_logs
from recproof.reporting.table import Column, Table, Value, build_published_columns


def build_table(output: Statistics, view: View) -> Table:
    logs = read_cleaning_logs(view.results.study_plan)
    columns = []
    for name in view.members:
        sizes: Counter[str] | None = Counter(logs[name]["sizes"]) if name in logs else None
        values: list[Value] = [
            FAILED
            if sizes is None
            else (round(sizes[count] / sizes[per], 1) if per else sizes[count]) or None
            for count, per in map(STATISTICS.__getitem__, output.lines)
        ]
        columns.append(Column("Measured", name, values, digits=None))
    return Table(
        output.title,
        "",
        output.lines,
        columns + build_published_columns(output.published, output.lines),
        collect_coverage_notes(view),
    )
