"""Test score against training time, for the rows of another output."""

from pathlib import Path

from matplotlib.figure import Figure

from recproof.core.artifacts import read_record
from recproof.planning.outputs import Training
from recproof.reporting.plotting import add_legend_below, create_panels, plot_series, set_log_axis
from recproof.reporting.results import View
from recproof.reporting.table import Column, Measured, Table, Value
from recproof.tasks.registry import get_metric_title

MIN_PLOTTED_SECONDS = 0.01


def _read_training_seconds(run: Path) -> float:
    record = read_record(run)
    backbone, selected = map(record["inputs"].get, ("backbone", "selected"))
    if selected:
        return _read_training_seconds(Path(selected))
    return float(record["seconds"] + (_read_training_seconds(Path(backbone)) if backbone else 0))


def _measure_seconds(view: View, dataset: str, row: str) -> Value:
    runs = view.get_runs(dataset, row)
    if isinstance(runs, str) or view.results.study_plan.study.rows[row].predictions:
        return runs if isinstance(runs, str) else None
    return Measured(tuple(map(_read_training_seconds, runs)), (view.get_source([dataset], row),))


def build_table(output: Training, view: View) -> Table:
    view, columns = view.results.get_view(output.of), []
    (metric, protocol), rows = view.results.study_plan.study.task_spec.main_score, view.output.rows
    for name in view.members:
        scores: list[Value] = [
            view.measure_datasets([name], r, metric, protocol=protocol) for r in rows
        ]
        label = f"Test {get_metric_title(metric)}{protocol and ', '}{protocol}"
        seconds = [_measure_seconds(view, name, row) for row in rows]
        columns += [Column(name, "Seconds", seconds, 1), Column(name, label, scores)]
    note = (
        "The time is that of all epochs and their validation, with a backbone's, and without "
        "pretraining or a refit. Jobs share the machine, so it is rough."
    )
    return Table(output.title, "Model", rows, columns, [note])


def plot_figure(output: Training, view: View) -> Figure:
    table = build_table(output, view)
    figure, all_axes = create_panels(len(table.columns) // 2 or 1)
    for axes, times, scores in zip(all_axes, table.columns[::2], table.columns[1::2], strict=False):
        for series_index, (row, time) in enumerate(zip(table.rows, times.values, strict=True)):
            if isinstance(time, Measured):
                xs = [max(time.mean, MIN_PLOTTED_SECONDS)]
                plot_series(
                    axes, xs, [scores.values[series_index]], series_index, label=row, linestyle=""
                )
        axes.set(title=times.group, xlabel="Training time (s)", ylabel=scores.label)
        set_log_axis(axes)
    add_legend_below(figure)
    return figure
