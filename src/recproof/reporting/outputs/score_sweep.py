"""The test scores of several rows against one setting."""

from itertools import product

from matplotlib.figure import Figure

from recproof.planning.outputs import ScoreSweep
from recproof.reporting.plotting import plot_grouped_series
from recproof.reporting.results import View
from recproof.reporting.table import Column, Table, build_published_columns
from recproof.tasks.registry import get_metric_title


def build_table(output: ScoreSweep, view: View) -> Table:
    (metric,), slice = output.metrics, output.slice
    protocols: list[str] = [*output.candidates] or [""]
    columns = [
        Column(
            ", ".join(filter(None, [dataset, protocol])),
            row,
            [
                view.measure_group(
                    dataset, row, metric, slice=slice, point=value, protocol=protocol
                )
                for value in output.values
            ],
        )
        for dataset, protocol, row in product(view.datasets, protocols, output.rows)
    ]
    columns += build_published_columns(output.published, output.values)
    labels = [f"{value:g}" for value in output.values]
    return Table(output.title, output.axis, labels, columns, [f"{_get_axis_label(output)}."])


def _get_axis_label(output: ScoreSweep) -> str:
    targets = f", {output.slice} targets" if output.candidates else ""
    return f"Test {get_metric_title(output.metrics[0])}{targets}"


def plot_figure(output: ScoreSweep, view: View) -> Figure:
    return plot_grouped_series(
        build_table(output, view).columns, output.values, output.axis, _get_axis_label(output)
    )
