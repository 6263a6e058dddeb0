"""The mean attention weight of each context over the test rows."""

from pathlib import Path

import pyarrow.parquet as pq
from numpy import floating
from numpy.typing import NDArray

from recproof.data.schema import CONTEXT
from recproof.planning.outputs import SingleRowTable
from recproof.reporting.results import View
from recproof.reporting.table import Column, Measured, Table, Value, build_table_from_rows

_PREFIX = f"attention:{CONTEXT}"


def read_attention_weights(run: Path) -> dict[str, NDArray[floating]]:
    rows = pq.ParquetFile(run / "test.parquet").read()
    return {
        name.removeprefix(_PREFIX): rows[name].to_numpy()
        for name in rows.schema.names
        if name.startswith(_PREFIX)
    }


def build_table(output: SingleRowTable, view: View) -> Table:
    rows: dict[str, list[Value]] = {}
    for dataset in view.members:
        runs = view.get_runs(dataset, output.rows[0])
        if isinstance(runs, str):
            rows[dataset] = [runs, runs]
            continue
        by_seed = [read_attention_weights(run) for run in runs]
        for context in by_seed[0]:
            rows[f"{dataset}: {context}"] = [
                Measured(tuple(float(weights[context].mean()) for weights in by_seed)),
                Measured(tuple(float(weights[context].std()) for weights in by_seed)),
            ]
    columns = [Column("", "Mean weight", [], 3), Column("", "Spread across rows", [], 3)]
    note = "The spread is a standard deviation. Near 0, the weight is the same for every row."
    return build_table_from_rows(output.title, "Context", rows, columns, [note])
