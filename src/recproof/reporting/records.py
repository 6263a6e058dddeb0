"""Write a study's machine-readable results: scores, verdicts, DVC metrics and learning curves."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from recproof.core.artifacts import write_json
from recproof.evaluation.protocols import PROTOCOLS
from recproof.planning.outputs import Sweep
from recproof.planning.study_plan import Cell
from recproof.reporting.claims import judge_claims, judge_headlines
from recproof.reporting.csv_format import format_csv
from recproof.reporting.results import Results

_CLAIM_COLUMNS = ("claim", "dataset", "effect", "low", "high", "verdict", "q_value", "min_effect")


class ScoreRow(NamedTuple):
    study: str
    table: str
    dataset: str
    model: str
    protocol: str
    slice: str
    metric: str
    seed: int
    value: float


def write_records(results: Results, directory: Path) -> None:
    directory.mkdir()
    scores = list(_iter_scores(results))
    (directory / "scores.csv").write_text(format_csv([ScoreRow._fields, *scores]), encoding="utf-8")
    curves = [("run", "epoch", "training", "validation"), *_iter_curve_points(results)]
    (directory / "curves.csv").write_text(format_csv(curves), encoding="utf-8")
    findings = judge_claims(results)
    claims = [
        (results.study_plan.name, *(getattr(finding, name) for name in _CLAIM_COLUMNS))
        for finding in findings
    ]
    (directory / "claims.csv").write_text(
        format_csv([("study", *_CLAIM_COLUMNS), *claims]), encoding="utf-8"
    )
    write_json(directory / "claims.json", list(map(asdict, findings)))
    write_json(directory / "headlines.json", list(map(asdict, judge_headlines(results, findings))))
    write_json(directory / "metrics.json", _aggregate_metrics(scores))


def _get_model_label(results: Results, cell: Cell) -> str:
    output = results.study_plan.study.outputs[cell.output]
    point = f" ({output.setting}={cell.point})" if isinstance(output, Sweep) else ""
    return results.get_label(cell.row) + point


def _iter_scores(results: Results) -> Iterator[ScoreRow]:
    study_plan = results.study_plan
    for cell in study_plan.cells:
        output = study_plan.study.outputs[cell.output]
        cell_key = (study_plan.name, cell.output, cell.dataset, _get_model_label(results, cell))
        for score in results.get_scores(cell):
            if score.metric in output.metrics and score.slice in output.get_slices():
                yield ScoreRow(
                    *cell_key,
                    score.protocol or output.protocol,
                    score.slice,
                    score.metric,
                    cell.seed,
                    round(score.value, 8),
                )


def _aggregate_metrics(scores: list[ScoreRow]) -> dict[str, Any]:
    """Return the means over seeds, nested by table, data set, model and metric."""
    values = defaultdict(list)
    for score in scores:
        if score.slice == "all":
            metric = (
                f"{score.metric}, {score.protocol}"
                if score.protocol in PROTOCOLS[1:]
                else score.metric
            )
            values[score.table, score.dataset, score.model, metric].append(score.value)
    nested: dict[str, Any] = {}
    for (*path, metric), by_seed in values.items():
        level = nested
        for name in path:
            level = level.setdefault(name, {})
        level[metric] = round(statistics.fmean(by_seed), 6)
    return nested


def _iter_curve_points(results: Results) -> Iterator[tuple[object, ...]]:
    """Yield the first seed's learning curves for the rows of the first output that has rows."""
    study_plan = results.study_plan
    first_output = next(
        (name for name, output in study_plan.study.outputs.items() if output.rows), None
    )
    for cell in study_plan.cells:
        if cell.output == first_output and cell.seed == study_plan.study.seeds[0]:
            name = f"{study_plan.name}/{cell.dataset}/{_get_model_label(results, cell)}"
            for point in results.records.get(cell.run, {}).get("curve", []):
                yield (
                    name,
                    point["epoch"],
                    round(point["training"], 6),
                    round(point["validation"], 6),
                )
