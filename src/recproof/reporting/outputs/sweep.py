"""A row's validation score against one of its settings."""

from matplotlib.figure import Figure

from recproof.planning.outputs import Sweep
from recproof.reporting.plotting import create_panels, plot_series, set_log_axis
from recproof.reporting.results import View
from recproof.reporting.table import Column, Table, build_published_columns


def build_table(output: Sweep, view: View) -> Table:
    (row,), (metric,) = output.rows, output.metrics
    columns = [
        Column(
            f"Validation {metric.upper()}",
            dataset,
            [
                view.measure_group(dataset, row, metric, partition="validation", point=value)
                for value in output.values
            ],
        )
        for dataset in view.datasets
    ]
    columns += build_published_columns(output.published, output.values)
    return Table(output.title, output.axis, [f"{value:g}" for value in output.values], columns)


def plot_figure(output: Sweep, view: View) -> Figure:
    """Plot one panel per data set, since their scores have different scales."""
    columns = build_table(output, view).columns
    figure, all_axes = create_panels(len(columns))
    for axes, column in zip(all_axes, columns, strict=True):
        if column.is_published:
            plot_series(
                axes,
                output.values,
                column.values,
                color="0.4",
                linestyle=":",
                markerfacecolor="white",
            )
        else:
            plot_series(axes, output.values, column.values)
        axes.set_title(f"{'Published' if column.is_published else 'Measured'}: {column.label}")
        axes.set(xlabel=output.axis, ylabel=f"Validation {output.metrics[0].upper()}")
        if output.log_axis:
            set_log_axis(axes)
    return figure
