"""Training time, as a multiple of one row's."""

from recproof.planning.outputs import TrainingTime
from recproof.reporting.results import View
from recproof.reporting.table import Column, Measured, Table, Value, add_published_values


def _read_seconds(view: View, dataset: str, row: str, per_epoch: bool) -> list[float] | str:
    runs = view.get_runs(dataset, row)
    if isinstance(runs, str):
        return runs
    records = [view.results.records[run] for run in runs]
    return [record["seconds"] / (len(record["curve"]) if per_epoch else 1) for record in records]


def _compute_ratio(seconds: list[float] | str, reference_seconds: list[float] | str) -> Value:
    if isinstance(seconds, str):
        return seconds
    if isinstance(reference_seconds, str):
        return reference_seconds
    return Measured(tuple(a / b for a, b in zip(seconds, reference_seconds, strict=True)))


def build_table(output: TrainingTime, view: View) -> Table:
    columns = []
    for dataset in view.members:
        for label, per_epoch in [("An epoch", True), ("Whole training", False)]:
            times = [_read_seconds(view, dataset, row, per_epoch) for row in output.rows]
            columns.append(
                Column(dataset, label, [_compute_ratio(seconds, times[0]) for seconds in times], 1)
            )
    note = (
        f"Multiples of {output.rows[0]}'s time, with validation and without pretraining. Runs "
        "share the machine with other jobs, so these figures are rough."
    )
    table = Table(output.title, "Model", output.rows, columns, [note])
    return add_published_values(table, output.published, output.rows)
