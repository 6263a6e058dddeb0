"""The samples that claims and table marks share, and the marks."""

from collections.abc import Mapping, Sequence

import numpy as np

from recproof.evaluation.influence import read_influence
from recproof.evaluation.verdicts import Effect, Sample
from recproof.reporting.redaction import strip_absolute_directory
from recproof.reporting.results import View
from recproof.reporting.table import AHEAD_MARK, BEHIND_MARK, Column, Measured
from recproof.tasks.registry import get_metric_title, is_lower_better

# Verdicts and marks are decided on the rounded bounds that are published.
DIGITS = 8
_METHOD = "the 95% interval of the paired difference, over test users and seeds, excludes 0"
REFERENCE_NOTE = (
    f"The best row on validation is in bold. {BEHIND_MARK} Behind it, and {AHEAD_MARK} ahead of "
    f"it, on the test rows: {_METHOD}."
)
CHANGE_NOTE = f"{BEHIND_MARK} A loss, and {AHEAD_MARK} a gain: {_METHOD}."


def load_sample(
    view: View, datasets: Sequence[str], row: str, metric: str, slice: str, protocol: str
) -> Sample | str:
    """Return a row's scores, signed so that higher is better, or the reason it is untestable."""
    samples = []
    for dataset in datasets:
        measured = view.measure_datasets([dataset], row, metric, slice=slice, protocol=protocol)
        cells = view.results.cells[view.name, dataset, row, None]
        if not isinstance(measured, Measured):
            return strip_absolute_directory(cells[0].unavailable) or f"{row}: {measured}"
        if len(measured.values) < 2:
            return "one seed cannot show how much seeds differ"
        files = map(view.results.open_influence_file, cells)
        influences = [read_influence(file, slice, metric, protocol) for file in files]
        if len(by_seed := [values for values in influences if values is not None]) < len(
            influences
        ):
            return f"there is no test for {get_metric_title(metric)} on these rows"
        samples.append(Sample.from_values(measured.values, by_seed))
    weight = (-1 if is_lower_better(metric) else 1) / len(samples)
    return Sample(
        weight * np.sum([sample.values for sample in samples], axis=0),
        weight * np.concatenate([sample.influence for sample in samples]),
    )


def round_interval(effect: Effect) -> tuple[float, float]:
    low, high = effect.interval
    return round(low, DIGITS), round(high, DIGITS)


def select_reference(
    view: View, datasets: Sequence[str], rows: Sequence[str], metric: str, slice: str, protocol: str
) -> str:
    """Return the best of `rows` on validation, or the first if none has a validation score."""
    scores = {
        row: view.measure_datasets(
            datasets, row, metric, slice=slice, partition="validation", protocol=protocol
        )
        for row in rows
    }
    means = {row: score.mean for row, score in scores.items() if isinstance(score, Measured)}
    return (min if is_lower_better(metric) else max)(means, key=means.__getitem__, default=rows[0])


def get_mark(sample: Sample | str, reference: Sample | str) -> str:
    if isinstance(sample, str) or isinstance(reference, str):
        return ""
    low, high = round_interval(Effect.from_difference(sample - reference))
    return AHEAD_MARK if low > 0 else BEHIND_MARK if high < 0 else ""


def mark_rows(
    column: Column,
    view: View,
    datasets: Sequence[str],
    rows: Mapping[int, str],
    score_key: tuple[str, str, str],
) -> None:
    """Set the best row and the marks among `rows`, by their indices in `column`.

    `score_key` is the metric, the slice and the protocol.
    """
    study_rows = view.results.study_plan.study.rows
    indices = {
        row: index
        for index, row in rows.items()
        if isinstance(column.values[index], Measured) and not study_rows[row].leakage
    }
    if indices:
        reference = select_reference(view, datasets, list(indices), *score_key)
        samples = {row: load_sample(view, datasets, row, *score_key) for row in indices}
        column.best.add(indices[reference])
        column.marks |= {
            index: mark
            for row, index in indices.items()
            if (mark := get_mark(samples[row], samples[reference]))
        }
