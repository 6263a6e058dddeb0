"""One row's gain over other rows, by the number of training rows of the user or item."""

from itertools import product

from matplotlib.figure import Figure

from recproof.evaluation.settings import HISTORY_SIZES
from recproof.planning.outputs import ColdStart
from recproof.reporting.plotting import add_legend_below, create_panels, plot_series
from recproof.reporting.results import View
from recproof.reporting.significance import select_reference
from recproof.reporting.table import Column, Measured, Table, Value, build_published_columns

SIDES = ("users", "items")


def _list_buckets(side: str) -> list[str]:
    return [f"{side}-{size}" for size in HISTORY_SIZES]


def _compute_gains(
    output: ColdStart, view: View, dataset: str, baseline: str, buckets: list[str]
) -> list[Value]:
    return [
        view.compute_gain(dataset, output.rows[0], baseline, output.metrics[0], bucket)
        for bucket in buckets
    ]


def _count_test_rows(
    output: ColdStart, view: View, dataset: str, buckets: list[str]
) -> list[Value]:
    row_counts = [
        view.measure_group(dataset, output.rows[0], output.metrics[0], slice=b, field="rows")
        for b in buckets
    ]
    return [round(size.mean) if isinstance(size, Measured) else size for size in row_counts]


def build_table(output: ColdStart, view: View) -> Table:
    buckets = [bucket for side in SIDES for bucket in _list_buckets(side)]
    columns = []
    for dataset in view.datasets:
        for baseline in output.rows[1:]:
            gains = _compute_gains(output, view, dataset, baseline, buckets)
            columns.append(Column(dataset, f"Gain over {baseline}", gains, digits=3))
        columns.append(
            Column(dataset, "Test rows", _count_test_rows(output, view, dataset, buckets), digits=0)
        )
    columns += build_published_columns(output.published, buckets)
    labels = [bucket.capitalize().replace("-", " with ") for bucket in buckets]
    note = f"Gains are {output.rows[0]}'s, in test {output.metrics[0].upper()}. Rows are per seed."
    figure_note = f"The figure has {output.rows[1]}, and the best of these rows on validation."
    return Table(output.title, "Training reviews", labels, columns, [note, figure_note])


def plot_figure(output: ColdStart, view: View) -> Figure:
    figure, all_axes = create_panels(len(view.datasets) * len(SIDES))
    for axes, (dataset, side) in zip(all_axes, product(view.datasets, SIDES), strict=True):
        axes.axhline(0, color="0.6", linewidth=0.6)
        members, rows = view.datasets[dataset], output.rows[1:]
        best_row = select_reference(view, members, rows, output.metrics[0], "all", "")
        for baseline in dict.fromkeys([rows[0], best_row]):
            series_index = rows.index(baseline)
            gains = _compute_gains(output, view, dataset, baseline, _list_buckets(side))
            plot_series(
                axes,
                [size + 0.06 * bool(series_index) for size in HISTORY_SIZES],
                gains,
                series_index,
                label=f"over {baseline}",
            )
        row_counts = _count_test_rows(output, view, dataset, _list_buckets(side))
        ticks = [f"{n}\n({size})" for n, size in zip(HISTORY_SIZES, row_counts, strict=True)]
        axes.set_xticks(HISTORY_SIZES, ticks)
        axes.set(
            title=f"{dataset}: {side}",
            xlabel="Training reviews (test rows in the bucket)",
            ylabel=f"{output.rows[0]}'s gain in {output.metrics[0].upper()}",
        )
    add_legend_below(figure)
    return figure
