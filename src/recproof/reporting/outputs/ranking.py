"""Ranking scores by protocol and slice, with a block of rows per data set."""

from itertools import product

from recproof.evaluation.settings import COVERAGE, TAIL_AUC, TAILS
from recproof.planning.outputs import Ranking
from recproof.reporting.repeats import describe_repeats
from recproof.reporting.results import View
from recproof.reporting.significance import (
    CHANGE_NOTE,
    REFERENCE_NOTE,
    get_mark,
    load_sample,
    mark_rows,
)
from recproof.reporting.table import Column, Table, add_published_values
from recproof.tasks.registry import get_metric_title

_PROTOCOL_TITLES = {
    "paper": "Among negatives by popularity",
    "uniform": "Among uniform negatives",
    "full": "Among all items",
}
_ONLY_PROTOCOLS = {COVERAGE: "full", TAIL_AUC: "uniform"}
_EXCLUDED_REPEATS_NOTE = (
    "Under full ranking, a user's earlier items are excluded, and such a target is a miss."
)


def _describe_slice(name: str) -> str:
    end, dash, percentage = name.partition("-")
    if (fraction := TAILS.get(dash + percentage)) and end in ("head", "tail"):
        return f"{end} ({fraction if end == 'tail' else 1 - fraction:.0%})"
    return name


def _build_column(output: Ranking, view: View, protocol: str, slice: str, metric: str) -> Column:
    spec, score_key = view.results.study_plan.study.task_spec, (metric, slice, protocol)
    group, label = _PROTOCOL_TITLES.get(protocol, protocol), get_metric_title(metric)
    if len(spec.protocols) == len(spec.slices) == 1:
        group = "Measured"
    # A long heading above one or two columns would widen them.
    elif len(output.metrics) > 2:
        group += f": {_describe_slice(slice)}"
    else:
        label += f", {_describe_slice(slice)}"
    column = Column(group, label, [])
    for dataset, members in view.datasets.items():
        for pair in output.gains.items():
            if mark := get_mark(*(load_sample(view, members, row, *score_key) for row in pair)):
                column.marks[len(column.values)] = mark
            column.values.append(view.compute_gain(dataset, *pair, *score_key))
        if not output.gains:
            rows = dict(enumerate(output.rows, len(column.values)))
            column.values += [
                view.measure_group(dataset, row, metric, slice=slice, protocol=protocol)
                for row in output.rows
            ]
            mark_rows(column, view, members, rows, score_key)
    return column


def build_table(output: Ranking, view: View) -> Table:
    lines = list(product(view.datasets, output.gains or output.rows))
    columns = [
        _build_column(output, view, protocol, slice, metric)
        for protocol, slice, metric in product(output.candidates, output.targets, output.metrics)
        if protocol == _ONLY_PROTOCOLS.get(metric, protocol)
    ]
    labels = [f"{dataset}: {row}" for dataset, row in lines]
    legend = [
        "Each value is the paired change in test score over the row's backbone."
        if output.gains
        else "Test scores.",
        CHANGE_NOTE if output.gains else REFERENCE_NOTE,
    ]
    notes = describe_repeats(view.results, view.name) or [_EXCLUDED_REPEATS_NOTE]
    if any("%" in _describe_slice(name) for name in output.targets):
        legend.append("A percentage is the share of the items that form the head or the tail.")
    if COVERAGE in output.metrics and "full" in output.candidates:
        legend.append("Coverage is the share of a slice's items that are in someone's top 10.")
    # A key is `<data set>: <row>`, or a bare row label, which applies to each data set's block.
    published = {
        name: {
            label: value
            for key, value in values.items()
            for label in [f"{dataset}: {row}" for dataset, row in lines if row == key] or [str(key)]
        }
        for name, values in output.published.items()
    }
    table = Table(output.title, "Model", labels, columns, notes, legend)
    table.blocks = {
        name: index * len(output.gains or output.rows) for index, name in enumerate(view.datasets)
    }
    return add_published_values(table, published, labels)
