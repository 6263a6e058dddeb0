"""Test scores of several rows on several data sets."""

from itertools import product

from recproof.planning.outputs import Comparison
from recproof.reporting.results import View
from recproof.reporting.significance import REFERENCE_NOTE, mark_rows
from recproof.reporting.table import Column, Table, Value, add_published_values
from recproof.tasks.registry import get_metric_title


def build_table(output: Comparison, view: View) -> Table:
    columns = []
    for metric, (dataset, members) in product(output.metrics, view.datasets.items()):
        values: list[Value] = [view.measure_group(dataset, row, metric) for row in output.rows]
        columns.append(Column(f"Test {get_metric_title(metric)}", dataset, values))
        mark_rows(columns[-1], view, members, dict(enumerate(output.rows)), (metric, "all", ""))
    labels = [view.results.get_label(row) for row in output.rows]
    table = Table(output.title, "Model", labels, columns, legend=[REFERENCE_NOTE])
    return add_published_values(table, output.published, output.rows)
