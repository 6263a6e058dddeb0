"""The contexts, attention weights and prediction of one test row."""

from pathlib import Path

import numpy as np

from recproof.data.contexts import UNK
from recproof.data.schema import CONTEXT
from recproof.data.splitting.storage import read_ids, read_partition
from recproof.planning.outputs import SingleRowTable
from recproof.reporting.outputs.attention import read_attention_weights
from recproof.reporting.results import View
from recproof.reporting.table import Column, Table, Value, build_table_from_rows


def _build_example(run: Path, split: Path) -> dict[str, list[Value]]:
    weights = read_attention_weights(run)
    row = int(np.column_stack(list(weights.values())).max(axis=1).argmax())
    columns = [CONTEXT + context for context in weights]
    test_row = read_partition(split, "test", "rating", *columns).slice(row, 1).to_pylist()[0]
    example_rows: dict[str, list[Value]] = {
        context: [read_ids(split, column)[test_row[column]] or UNK, float(weights[context][row])]
        for context, column in zip(weights, columns, strict=True)
    }
    predicted = read_partition(run, "test", "prediction")["prediction"][row].as_py()
    return example_rows | {
        "predicted rating": [predicted, None],
        "true rating": [test_row["rating"], None],
    }


def build_table(output: SingleRowTable, view: View) -> Table:
    rows: dict[str, list[Value]] = {}
    for dataset in view.members:
        runs = view.get_runs(dataset, output.rows[0])
        if isinstance(runs, str):
            rows[dataset] = [runs, runs]
        else:
            example_rows = _build_example(runs[0], view.get_input(runs[0], "split"))
            rows |= {f"{dataset}: {name}": values for name, values in example_rows.items()}
    table_columns = [Column("", "Value", [], 2), Column("", "Attention", [], 3)]
    note = "The example is the test row with the largest single weight, whatever its error."
    return build_table_from_rows(output.title, "", rows, table_columns, [note])
