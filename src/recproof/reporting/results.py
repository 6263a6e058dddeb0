"""Look up a study's scores. A failed run yields a status string instead of an exception."""

import hashlib
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from recproof.core.artifacts import RECORD, Metadata, read_record
from recproof.evaluation import influence
from recproof.evaluation.settings import Score
from recproof.planning.outputs import Output
from recproof.planning.study_plan import Cell, StudyPlan
from recproof.reporting.redaction import strip_absolute_directory
from recproof.reporting.table import Measured, Source
from recproof.tasks.registry import is_lower_better

FAILED, UNAVAILABLE, NO_ROWS = "failed", "n/a", "no rows"
_SYNTHETIC_NOTE = "SYNTHETIC DATA: the measured numbers test the pipeline, not the paper."
_LEAKAGE_NOTE = "A row marked LEAKAGE reads what it must predict, so its score is no valid result."


def read_cleaning_logs(study_plan: StudyPlan) -> dict[str, Metadata]:
    directories = {name: dataset.cleaned for name, dataset in study_plan.datasets.items()}
    return {
        name: read_record(directory)
        for name, directory in directories.items()
        if (directory / RECORD).exists()
    }


@lru_cache(maxsize=128)
def _open_influence(evaluation: Path) -> pq.ParquetFile:
    return pq.ParquetFile(evaluation / influence.FILE)


class Results:
    def __init__(self, study_plan: StudyPlan) -> None:
        self.study_plan = study_plan
        directories = {
            directory
            for cell in study_plan.cells
            for directory in (cell.run, cell.evaluation)
            if directory
        }
        self.records: dict[Path | None, Metadata] = {
            directory: read_record(directory)
            for directory in directories
            if (directory / RECORD).exists()
        }
        self.cells: dict[tuple[str, str, str, float | None], list[Cell]] = defaultdict(list)
        for cell in study_plan.cells:
            self.cells[cell.output, cell.dataset, cell.row, cell.point].append(cell)

    def get_view(self, output: str) -> View:
        return View(self, output)

    def get_scores(self, cell: Cell, partition: str = "test") -> list[Score]:
        return [Score(*score) for score in self.records.get(cell.evaluation, {}).get(partition, [])]

    def open_influence_file(self, cell: Cell) -> pq.ParquetFile:
        assert cell.evaluation
        return _open_influence(cell.evaluation.resolve())

    def describe_tuning(self, dataset: str) -> str:
        tuned = self.study_plan.study.tuned
        budget = tuned.describe_budget(dataset) if tuned else "none"
        has_search = budget == "none" and any(self.list_selected_values(dataset))
        return "a quick search" if has_search else budget

    def list_selected_values(self, dataset: str) -> list[str]:
        """Return the outcome of each row's quick search under the first seed."""
        first_seed = self.study_plan.study.seeds[0]
        outcomes = {
            cell.row: ", ".join(f"{name} = {value}" for name, value in values.items())
            for cell in self.study_plan.cells
            if (cell.dataset, cell.seed) == (dataset, first_seed)
            and (values := self.records.get(cell.run, {}).get("selected_values"))
        }
        return [f"{row} ({values})" for row, values in outcomes.items()]

    def is_capped(self, run: Path | None) -> bool:
        """Return whether the run or its backbone was still improving at the epoch limit."""
        record = self.records.get(run, {})
        backbone = record.get("inputs", {}).get("backbone")
        return bool(record.get("capped") or (backbone and read_record(Path(backbone))["capped"]))

    def get_label(self, row: str) -> str:
        return f"{row} [LEAKAGE]" if self.study_plan.study.rows[row].leakage else row


@dataclass(frozen=True)
class View:
    """The results of one output."""

    results: Results
    name: str

    @property
    def output(self) -> Output:
        return self.results.study_plan.study.outputs[self.name]

    @property
    def members(self) -> list[str]:
        study_plan = self.results.study_plan
        return [
            name for name in study_plan.study.get_datasets(self.name) if name in study_plan.datasets
        ]

    @property
    def datasets(self) -> dict[str, list[str]]:
        """The data set names by column label. Data sets of one `group` share a label."""
        groups = defaultdict(list)
        for name in self.members:
            groups[self.results.study_plan.datasets[name].group or name].append(name)
        return {
            names[0] if len(names) == 1 else f"{group} (mean of {len(names)})": names
            for group, names in groups.items()
        }

    @property
    def is_synthetic(self) -> bool:
        return any(self.results.study_plan.datasets[name].is_synthetic for name in self.members)

    def measure_group(
        self, group_name: str, row: str, metric: str, **options: Any
    ) -> Measured | str:
        return self.measure_datasets(self.datasets[group_name], row, metric, **options)

    def measure_datasets(
        self,
        datasets: Sequence[str],
        row: str,
        metric: str,
        *,
        slice: str = "all",
        partition: str = "test",
        point: float | None = None,
        field: str = "value",
        protocol: str = "",
    ) -> Measured | str:
        """Return each seed's mean score over `datasets`, or a status string if one is missing."""
        by_seed = defaultdict(list)
        for cell in self.get_cells(datasets, row, point):
            if cell.evaluation not in self.results.records:
                return _get_missing_status(cell)
            scores = self.results.get_scores(cell, partition)
            matches = [
                s for s in scores if (s.slice, s.metric, s.protocol) == (slice, metric, protocol)
            ]
            if not matches:
                return NO_ROWS
            by_seed[cell.seed].append(getattr(matches[0], field))
        means = tuple(map(statistics.fmean, by_seed.values()))
        return Measured(means, (self.get_source(datasets, row, point),))

    def get_cells(self, datasets: Sequence[str], row: str, point: float | None) -> list[Cell]:
        return [
            cell
            for dataset in datasets
            for cell in self.results.cells[self.name, dataset, row, point]
        ]

    def get_source(self, datasets: Sequence[str], row: str, point: float | None = None) -> Source:
        runs = repr([str(cell.run) for cell in self.get_cells(datasets, row, point)])
        values = self.output.get_points().get(point, {})
        suffix = "".join(f", {name} = {value}" for name, value in values.items())
        subject = datasets[0] if len(datasets) == 1 else f"{len(datasets)} data sets"
        return Source(f"{row}{suffix} on {subject}", hashlib.sha256(runs.encode()).hexdigest()[:8])

    def get_runs(self, dataset: str, row: str) -> list[Path] | str:
        """Return the row's run directory for each seed, or a status string if one is missing."""
        cells = self.results.cells[self.name, dataset, row, None]
        runs = [cell.run for cell in cells if cell.run and cell.run in self.results.records]
        return runs if len(runs) == len(cells) else _get_missing_status(cells[0])

    def get_input(self, run: Path, role: str) -> Path:
        """Return the input `role` of a run or of a pretraining step."""
        return Path(read_record(run)["inputs"][role])

    def get_first_runs(self, row: str) -> list[tuple[str, Path]]:
        """Return (data set, first seed's run) for each data set on which `row` has runs."""
        runs_by_dataset = {dataset: self.get_runs(dataset, row) for dataset in self.members}
        return [
            (name, runs[0]) for name, runs in runs_by_dataset.items() if not isinstance(runs, str)
        ]

    def compute_gain(
        self,
        group_name: str,
        row: str,
        baseline: str,
        metric: str,
        slice: str = "all",
        protocol: str = "",
    ) -> Measured | str:
        """Return the score difference, signed so that it is positive if `row` beats `baseline`."""
        row_score, baseline_score = (
            self.measure_group(group_name, name, metric, slice=slice, protocol=protocol)
            for name in (row, baseline)
        )
        if isinstance(row_score, str) or isinstance(baseline_score, str):
            return row_score if isinstance(row_score, str) else baseline_score
        return baseline_score - row_score if is_lower_better(metric) else row_score - baseline_score

    def describe_tuning(self) -> str:
        budgets = {name: self.results.describe_tuning(name) for name in self.members}
        if len(set(budgets.values())) == 1:
            return f"Tuning: {budgets[self.members[0]]}."
        return " ".join(f"Tuning on {name}: {budget}." for name, budget in budgets.items())

    def _describe_reserved_rows(self) -> Iterator[str]:
        runs = {
            cell.dataset: cell.run
            for cell in self.results.study_plan.cells
            if cell.output == self.name and cell.run and cell.run in self.results.records
        }
        for dataset, run in runs.items():
            if count := read_record(self.get_input(run, "split")).get("reserved_rows"):
                yield (
                    f"{count:,} rows of {dataset} give each user and item a training row, and are "
                    "never tested."
                )

    def collect_legend(self) -> list[str]:
        """Return the sentences that must stay with this output's numbers."""
        study = self.results.study_plan.study
        seed_count = len(study.seeds[: self.output.max_seeds]) * bool(self.output.rows)
        repetitions = "folds" if study.protocols[self.output.protocol].folds else "seeds"
        has_leakage = any(study.rows[row].leakage for row in self.output.rows)
        sentences = {
            _SYNTHETIC_NOTE: self.is_synthetic,
            f"Mean ± standard deviation over {seed_count} {repetitions}.": seed_count > 1,
            "One seed.": seed_count == 1,
            "Published values are the paper's, on its own data.": self.output.published,
            _LEAKAGE_NOTE: has_leakage,
        }
        return [sentence for sentence, applies in sentences.items() if applies]

    def collect_notes(self) -> list[str]:
        """Return the caveats to print under this output's table."""
        study_plan = self.results.study_plan
        cells = [cell for cell in study_plan.cells if cell.output == self.name]
        seed_count = len({cell.seed for cell in cells})
        capped_rows = dict.fromkeys(cell.row for cell in cells if self.results.is_capped(cell.run))
        overrides = list(
            dict.fromkeys(
                strip_absolute_directory(change) for cell in cells for change in cell.changes
            )
        )
        runs = (self.results.records.get(cell.run, {}) for cell in cells)
        devices = sorted({run["device_name"] for run in runs if "device_name" in run})
        protocol = study_plan.study.protocols[self.output.protocol]
        is_by_time = protocol.order != "random"
        notes = [
            seed_count > 1
            and study_plan.study.shared_split
            and "The seeds share one split, so a deterministic model has one run.",
            *(self._describe_reserved_rows() if protocol.folds and protocol.cover else ()),
            devices and f"Devices: {', '.join(devices)}.",
            self.output.note,
            self.name == study_plan.study.tuned_table and self.describe_tuning(),
            *(
                f"Selected on the validation rows of {name}: {'; '.join(values)}."
                for name in self.members
                if self.name == study_plan.study.tuned_table
                and (values := self.results.list_selected_values(name))
            ),
            overrides and f"Changed from the study's settings: {', '.join(overrides)}.",
            *(
                f"{name} has no times, so each user's rows are in an order drawn from the seed."
                for name, log in read_cleaning_logs(study_plan).items()
                if name in self.members and cells and is_by_time and not log["is_ordered"]
            ),
            *(
                f"{name} has an order but no times, so items of one basket follow each other."
                for name, log in read_cleaning_logs(study_plan).items()
                if name in self.members and cells and study_plan.study.task_spec.uses_histories
                if log["is_ordered"] and "time" not in log["settings"]["columns"]
            ),
            capped_rows and f"Still improving at the limit on epochs: {', '.join(capped_rows)}.",
            *dict.fromkeys(
                f"{UNAVAILABLE}: {strip_absolute_directory(cell.unavailable)}."
                for cell in cells
                if cell.unavailable
            ),
            *(
                f"Skipped {name}."
                for name in study_plan.study.get_datasets(self.name)
                if name in study_plan.skipped
            ),
        ]
        return [note for note in notes if note and isinstance(note, str)]


def _get_missing_status(cell: Cell) -> str:
    return UNAVAILABLE if cell.unavailable else FAILED
