"""Compares a study's published results with those of a git revision."""

import csv
import json
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from recproof.core.errors import RecproofError
from recproof.reporting.page import CHAPTER
from recproof.tasks.registry import find_metric
from recproof.workflow.manifest import MANIFEST, RESULTS

IDENTICAL, WITHIN_SPREAD, DIFFERENT = "identical", "within the spread", "different"
NOT_JUDGED = "not judged"

# Returns a file of the study's directory, or "" if there is none.
type ReadFile = Callable[[str], str]
# The data set, the protocol, the slice and the metric.
type ColumnKey = tuple[str, ...]
# Scores by table, column, model and seed.
type Scores = dict[str, dict[ColumnKey, dict[str, dict[str, float]]]]


@dataclass(frozen=True)
class Verification:
    # The outcome of each table, with its explanation.
    tables: dict[str, tuple[str, str]]
    changed_verdicts: list[str]
    environment_changes: list[str]

    @property
    def has_passed(self) -> bool:
        return all(outcome != DIFFERENT for outcome, _ in self.tables.values())


def _run_git(root: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["git", *arguments], cwd=root, capture_output=True, encoding="utf-8", check=False
    )


def list_committed_studies(root: Path, revision: str) -> dict[str, list[str]]:
    """Return the names of the studies that `revision` has results of, by suite."""
    process = _run_git(
        root, "ls-tree", "-rz", "--name-only", "--end-of-options", revision, str(RESULTS)
    )
    if process.returncode:
        raise RecproofError(f"git cannot read {revision} in {root}: {process.stderr.strip()}")
    studies = defaultdict(list)
    for path in map(PurePosixPath, process.stdout.split("\0")):
        if path.full_match(f"{RESULTS}/*/*/{MANIFEST}"):
            studies[path.parts[1]].append(path.parts[2])
    return dict(studies)


def _parse_scores(text: str) -> Scores:
    scores: Scores = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    for row in csv.DictReader(text.splitlines()):
        column = tuple(row[name] for name in ("dataset", "protocol", "slice", "metric"))
        scores[row["table"]][column][row["model"]][row["seed"]] = float(row["value"])
    return scores


def _compute_spreads(scores_by_model: dict[str, dict[str, float]]) -> dict[str, float]:
    """Return each model's range over the seeds, without the difficulty that a seed's rows share."""
    by_seed = defaultdict(list)
    for scores in scores_by_model.values():
        for seed, value in scores.items():
            by_seed[seed].append(value - statistics.fmean(scores.values()))
    # One of two models cannot be told from their common part.
    levels = {seed: statistics.median(v) * (len(v) > 2) for seed, v in by_seed.items()}
    residuals = {
        model: [value - levels[seed] for seed, value in scores.items()]
        for model, scores in scores_by_model.items()
    }
    return {model: max(values) - min(values) for model, values in residuals.items()}


def _compare_scores(table: str, expected: Scores, actual: Scores) -> tuple[str, str]:
    if expected[table] == actual[table]:
        return IDENTICAL, ""
    ratios = {}
    for column in expected[table].keys() | actual[table].keys():
        old, new = expected[table][column], actual[table][column]
        spreads = _compute_spreads(old)
        # A cell with one seed has the largest spread of that score in the study's other tables.
        fallback = max(
            (
                s
                for other in expected.values()
                for s in _compute_spreads(other.get(column, {})).values()
            ),
            default=0.0,
        )
        for model in sorted(old.keys() | new.keys()):
            label = f"{model}'s {column[-1]} on {column[0]}"
            if old.get(model, {}).keys() != new.get(model, {}).keys():
                return DIFFERENT, f"{label} has {len(new[model])} seeds, and had {len(old[model])}"
            old_mean, new_mean = (statistics.fmean(side[model].values()) for side in (old, new))
            spread = spreads[model] if len(old[model]) > 1 else fallback
            limit = max(spread, find_metric(column[-1]).compute_min_effect(old_mean), 1e-6)
            change = (
                f"{label} moved from {old_mean:.4f} to {new_mean:.4f}, with a spread of {limit:.2g}"
            )
            ratios[change] = abs(new_mean - old_mean) / limit
    change = max(sorted(ratios), key=ratios.__getitem__)
    return DIFFERENT if ratios[change] > 1 else WITHIN_SPREAD, change


def _compare_tables(
    read_old: ReadFile, read_new: ReadFile
) -> Iterator[tuple[str, tuple[str, str]]]:
    expected, actual = (_parse_scores(read("record/scores.csv")) for read in (read_old, read_new))
    outputs = json.loads(read_new(f"record/{CHAPTER}") or "{}").get("outputs", {})
    for name in dict.fromkeys([*outputs, *expected]):
        if name in expected or name in actual:
            yield name, _compare_scores(name, expected, actual)
        elif outputs[name]["table"] is None:
            yield name, (NOT_JUDGED, "it is private, and so not committed")
        elif read_old(f"{name}.csv") == read_new(f"{name}.csv"):
            yield name, (IDENTICAL, "")
        elif outputs[name]["kind"] in ("statistics", "context_values", "long_tail", "published"):
            yield name, (DIFFERENT, "it depends on no training, and changed")
        else:
            yield name, (NOT_JUDGED, "it follows from the runs, and has no scores of its own")


def _list_changes[K](old: dict[K, str], new: dict[K, str]) -> list[str]:
    return [
        f"{key}: {old.get(key, 'none')} → {new.get(key, 'none')}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def _read_verdicts(read_file: ReadFile) -> dict[str, str]:
    rows = csv.DictReader(read_file("record/claims.csv").splitlines())
    return {f"{row['claim']} on {row['dataset']}": row["verdict"] for row in rows}


def _read_environment(read_file: ReadFile) -> dict[str, str]:
    environment = json.loads(read_file(f"record/{CHAPTER}") or "{}").get("environment", {})
    return {name: ", ".join(values) for name, values in environment.items()}


def verify_study(root: Path, suite: str, study: str, revision: str) -> Verification:
    directory = RESULTS / suite / study

    def read_committed(name: str) -> str:
        return _run_git(root, "show", "--end-of-options", f"{revision}:./{directory / name}").stdout

    def read_current(name: str) -> str:
        path = root / directory / name
        return path.read_text(encoding="utf-8") if path.exists() else ""

    readers = read_committed, read_current
    return Verification(
        dict(_compare_tables(*readers)),
        _list_changes(*map(_read_verdicts, readers)),
        _list_changes(*map(_read_environment, readers)),
    )
