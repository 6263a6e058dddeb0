"""The validation loss per epoch, for the rows of another output."""

from matplotlib.figure import Figure

from recproof.core.artifacts import Metadata
from recproof.planning.outputs import Training
from recproof.reporting.plotting import add_legend_below, create_panels, plot_series, set_log_axis
from recproof.reporting.results import View
from recproof.reporting.table import Column, Measured, Table, Value


def _get_multi_epoch_records(view: View, dataset: str, row: str) -> list[Metadata]:
    runs = view.get_runs(dataset, row)
    records = [] if isinstance(runs, str) else [view.results.records[run] for run in runs]
    return [record for record in records if len(record.get("curve", [])) > 1]


def build_table(output: Training, view: View) -> Table:
    view, columns = view.results.get_view(output.of), []
    rows = [
        row
        for row in view.output.rows
        if any(_get_multi_epoch_records(view, d, row) for d in view.members)
    ]
    for dataset in view.members:
        best_epochs: list[Value] = []
        capped_labels: list[Value] = []
        for row in rows:
            records = _get_multi_epoch_records(view, dataset, row)
            epochs = tuple(record["curve"][record["best_epoch"] - 1]["epoch"] for record in records)
            best_epochs.append(
                Measured(epochs, (view.get_source([dataset], row),)) if records else None
            )
            capped_count = sum(record["capped"] for record in records)
            capped_labels.append(
                f"{capped_count} of {len(records)} seeds" if capped_count else None
            )
        columns += [
            Column(dataset, "Best epoch", best_epochs, 1),
            Column(dataset, "At the cap", capped_labels),
        ]
    note = (
        "A run at the cap was still improving when its limit on epochs stopped it. The figure has "
        "the first seed's runs, except those that start from another model's."
    )
    return Table(output.title, "Model", rows, columns, [note])


def plot_figure(output: Training, view: View) -> Figure:
    view = view.results.get_view(output.of)
    figure, all_axes = create_panels(len(view.members) or 1)
    for axes, dataset in zip(all_axes, view.members, strict=False):
        min_losses = []
        for series_index, row in enumerate(view.output.rows):
            for record in _get_multi_epoch_records(view, dataset, row)[:1]:
                if "backbone" not in record["inputs"]:
                    losses = [point["validation"] for point in record["curve"]]
                    style = {"markevery": [record["best_epoch"] - 1], "label": row}
                    epochs = [point["epoch"] for point in record["curve"]]
                    plot_series(axes, epochs, losses, series_index, **style)
                    min_losses.append(min(losses))
        if len(set(min_losses)) > 1:
            # The high losses of the first epochs would compress the rest of the curves.
            low, span = min(min_losses), max(min_losses) - min(min_losses)
            axes.set_ylim(low - span / 10, min(axes.get_ylim()[1], low + 3 * span))
        loss = view.results.study_plan.study.task_spec.validation_loss_title
        axes.set(title=dataset, xlabel="Epoch (the best is marked)", ylabel=f"Validation {loss}")
        set_log_axis(axes)
    add_legend_below(figure)
    return figure
