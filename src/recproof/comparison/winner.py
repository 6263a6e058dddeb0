"""Selects a comparison's winner on validation scores, and states its gain on the test rows."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from recproof.core.artifacts import read_record
from recproof.evaluation.settings import Score
from recproof.reporting.findings import HOLDS, INCONCLUSIVE, REVERSED, TOO_SMALL, Finding
from recproof.reporting.page import read_verdict_records
from recproof.tasks.registry import get_metric_title, get_task_spec, is_lower_better
from recproof.workflow.manifest import ManifestRun, read_manifest

_CERTAINTIES = {
    HOLDS: "is beyond chance",
    REVERSED: "is beyond chance",
    TOO_SMALL: "may be chance, and any gain is negligible",
    INCONCLUSIVE: "may be chance",
}


def read_main_score(evaluation: Path, task: str, partition: str) -> float:
    metric, protocol = get_task_spec(task).main_score
    scores = (Score(*score) for score in read_record(evaluation)[partition])
    return next(
        s.value for s in scores if (s.slice, s.metric, s.protocol) == ("all", metric, protocol)
    )


def _compute_mean_scores(
    root: Path, runs: Iterable[ManifestRun], task: str, partition: str
) -> dict[str, float]:
    scores_by_row = defaultdict(list)
    for run in runs:
        scores_by_row[run.row].append(read_main_score(root / run.evaluation, task, partition))
    return {row: statistics.fmean(scores) for row, scores in scores_by_row.items()}


def select_best_row(root: Path, runs: Iterable[ManifestRun], task: str) -> str:
    """Return the row with the best mean validation score. The earlier row wins a tie."""
    scores = _compute_mean_scores(root, runs, task, "validation")
    select = min if is_lower_better(get_task_spec(task).main_score[0]) else max
    return select(scores, key=scores.__getitem__)


def describe_winner(root: Path, study_directory: Path, dataset: str) -> str:
    """Return one sentence on the model that `recommend` serves, or "" if there is none."""
    manifest = read_manifest(study_directory)
    runs = [run for run in manifest.runs if run.is_main and run.model and run.dataset == dataset]
    if not runs or not all((root / run.evaluation).is_dir() for run in runs):
        return ""
    spec, winner = get_task_spec(manifest.task), select_best_row(root, runs, manifest.task)
    metric, baseline_model = spec.main_score[0], spec.baselines[1]
    scores = _compute_mean_scores(root, runs, manifest.task, "test")
    opening = (
        f"{winner} won on validation: its test {get_metric_title(metric)} is {scores[winner]:.4f}"
    )
    baseline = next((run.row for run in runs if run.model == baseline_model), None)
    if baseline is None:
        return f"{opening} (add {baseline_model} to --models to measure its gain)."
    if baseline == winner:
        return f"{opening}, and no model was ahead of this simple baseline on validation."
    matches = (
        finding
        for finding in read_verdict_records(study_directory / "record")["findings"]
        if (finding.text, finding.dataset) == (format_claim(winner, baseline), dataset)
    )
    gain = (scores[winner] - scores[baseline]) * (-1 if is_lower_better(metric) else 1)
    description = describe_gain(gain, scores[baseline], next(matches, None))
    return f"{opening} against {baseline}'s {scores[baseline]:.4f}, {description}."


def format_claim(better: str, worse: str) -> str:
    return f"{better} beats {worse}"


def describe_gain(gain: float, baseline_score: float, finding: Finding | None) -> str:
    """`gain` is positive where the winner is better than the baseline."""
    size = f"{'better' if gain >= 0 else 'worse'} by {abs(gain):.4f}"
    if baseline_score:
        size += f" ({abs(gain / baseline_score):.1%})"
    if finding is None or finding.low is None:
        return f"{size}, a difference that was not tested (a test needs --seeds 2 or more)"
    interval = f"95% interval of the gain: {finding.low:.4f} to {finding.high:.4f}"
    is_negligible = finding.verdict == HOLDS and (finding.high or 0) < (finding.min_effect or 0)
    certainty = _CERTAINTIES[finding.verdict] + " but negligible" * is_negligible
    return f"{size}, which {certainty} ({interval})"
