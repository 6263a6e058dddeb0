"""Flags the rows of a table that are suspect: too weak to be a baseline, or a duplicate."""

from collections.abc import Iterator
from itertools import combinations, product

from recproof.planning.outputs import ColdStart, Comparison, Ranking
from recproof.reporting.results import View
from recproof.reporting.table import Measured
from recproof.tasks.registry import get_metric_title, is_lower_better


def _find_baseline(view: View, dataset: str) -> tuple[View, str] | None:
    """Return the simple baseline's row, from this table or from another with the same split."""
    study = view.results.study_plan.study
    for name in (view.name, *study.outputs):
        output = study.outputs[name]
        if output.protocol == view.output.protocol and dataset in study.get_datasets(name):
            for row in output.rows:
                if study.rows[row].model == study.task_spec.baselines[1]:
                    return view.results.get_view(name), row
    return None


def _flag_weak_rows(view: View, dataset: str) -> Iterator[str]:
    study = view.results.study_plan.study
    if not (baseline := _find_baseline(view, dataset)):
        return
    metric, protocol = study.task_spec.main_score

    def measure(view: View, row: str) -> tuple[float, ...]:
        score = view.measure_datasets(
            [dataset], row, metric, partition="validation", protocol=protocol
        )
        return score.values if isinstance(score, Measured) else ()

    baseline_scores, descriptions = measure(*baseline), []
    for row in view.output.rows:
        is_learned = study.rows[row].model not in study.task_spec.baselines
        # The tables can differ in their number of seeds.
        if is_learned and (pairs := list(zip(measure(view, row), baseline_scores, strict=False))):
            score, baseline_score = (Measured(values).mean for values in zip(*pairs, strict=True))
            if score > baseline_score if is_lower_better(metric) else score < baseline_score:
                descriptions.append(f"{row} by {abs(score - baseline_score):.2g}")
    if descriptions:
        yield (
            f"On {dataset}, behind {baseline[1]} in validation {get_metric_title(metric)}: "
            f"{', '.join(descriptions)}."
        )


def _flag_equal_rows(view: View, dataset: str) -> Iterator[str]:
    """Equal scores under every metric and seed imply equal predictions on a table's slice."""
    output = view.output
    protocols = output.candidates if isinstance(output, Ranking) else [""]
    slices = output.targets if isinstance(output, Ranking) else ["all"]
    cells = {row: view.get_cells([dataset], row, None) for row in output.rows}
    scores = {
        row: [score for cell in cells[row] for score in view.results.get_scores(cell)]
        for row in output.rows
    }
    equal_columns: dict[tuple[str, str], list[str]] = {}
    for column in product(protocols, slices):
        values = {
            row: [s.value for s in scores[row] if (s.protocol, s.slice) == column] for row in scores
        }
        for first, second in combinations(output.rows, 2):
            # Rows with equal settings share their runs by design.
            is_shared = cells[first][0].run == cells[second][0].run
            if any(values[first]) and values[first] == values[second] and not is_shared:
                equal_columns.setdefault((first, second), []).append(", ".join(column))
    for (first, second), columns in equal_columns.items():
        suffix = f" ({'; '.join(columns)})" * isinstance(output, Ranking)
        yield f"On {dataset}, {first} and {second} have equal predictions{suffix}."


def list_table_flags(view: View) -> list[str]:
    if not isinstance(view.output, Comparison | Ranking | ColdStart):
        return []
    return [
        flag
        for dataset in view.members
        for flag in (*_flag_weak_rows(view, dataset), *_flag_equal_rows(view, dataset))
    ]
