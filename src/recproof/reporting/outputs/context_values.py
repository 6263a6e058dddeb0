"""The values of each context, with their row counts."""

from recproof.data.contexts import UNK
from recproof.planning.outputs import ContextValues
from recproof.reporting.results import View, read_cleaning_logs
from recproof.reporting.table import Column, Table, Value, build_table_from_rows

MAX_LISTED_VALUES = 12


def build_table(output: ContextValues, view: View) -> Table:
    logs = read_cleaning_logs(view.results.study_plan)
    rows: dict[str, list[Value]] = {}
    for dataset in view.members:
        for context, counts in logs.get(dataset, {}).get("contexts", {}).items():
            value_labels = [
                f"{value} ({count:,})" for value, count in counts.items() if value != UNK
            ]
            rows[f"{dataset}: {context}"] = [
                len(value_labels),
                counts.get(UNK, 0),
                ", ".join(value_labels[:MAX_LISTED_VALUES]),
            ]
    columns = [
        Column("", "Values", [], 0),
        Column("", f"{UNK} rows", [], 0),
        Column("", "Most frequent (rows)", [], is_prose=True),
    ]
    return build_table_from_rows(
        output.title, "Context", rows, columns, [f"{UNK} is a missing or a rare value."]
    )
