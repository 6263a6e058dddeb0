"""Test scores on each of the days with the most test rows."""

from itertools import product

from matplotlib.figure import Figure

from recproof.evaluation.settings import DAYS
from recproof.planning.outputs import ByDay
from recproof.reporting.plotting import plot_grouped_series
from recproof.reporting.results import View
from recproof.reporting.table import Column, Table, build_published_columns
from recproof.tasks.registry import get_metric_title

DAY_POSITIONS = list(range(1, len(DAYS) + 1))


def build_table(output: ByDay, view: View) -> Table:
    (metric,) = output.metrics
    columns = [
        Column(dataset, row, [view.measure_group(dataset, row, metric, slice=day) for day in DAYS])
        for dataset, row in product(view.datasets, output.rows)
    ]
    columns += build_published_columns(output.published, DAY_POSITIONS)
    note = f"Test {get_metric_title(metric)} on the days (UTC) with the most test rows, in order."
    return Table(output.title, "Day", list(map(str, DAY_POSITIONS)), columns, [note])


def plot_figure(output: ByDay, view: View) -> Figure:
    axis_label = f"Test {get_metric_title(output.metrics[0])}"
    return plot_grouped_series(build_table(output, view).columns, DAY_POSITIONS, "Day", axis_label)
