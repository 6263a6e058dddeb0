"""The words whose Entity2Vec vectors are nearest to each context value's."""

from recproof.core.artifacts import read_record
from recproof.planning.outputs import SingleRowTable
from recproof.reporting.results import UNAVAILABLE, View, read_cleaning_logs
from recproof.reporting.table import Column, Table, Value, build_table_from_rows


def build_table(output: SingleRowTable, view: View) -> Table:
    logs = read_cleaning_logs(view.results.study_plan)
    rows: dict[str, list[Value]] = {}
    for dataset in view.members:
        runs = view.get_runs(dataset, output.rows[0])
        if isinstance(runs, str) or "entities" not in view.results.records[runs[0]]["inputs"]:
            rows[dataset] = [runs if isinstance(runs, str) else UNAVAILABLE]
            continue
        for context, nearest in read_record(view.get_input(runs[0], "entities"))[
            "nearest_words"
        ].items():
            for value in logs[dataset]["contexts"][context]:
                if value in nearest:
                    rows[f"{dataset}: {context} = {value}"] = [", ".join(nearest[value])]
    columns = [Column("", "Nearest words", [], is_prose=True)]
    return build_table_from_rows(
        output.title,
        "Context value",
        rows,
        columns,
        ["Nearness is the cosine with a word's output vector."],
    )
