"""Expands studies into jobs. Rows with equal settings get equal keys, and so share a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from recproof.core.artifacts import RECORD, Job, read_record
from recproof.core.errors import RecproofError
from recproof.data.splitting.settings import SplitSettings
from recproof.planning.config import Config
from recproof.planning.custom_data import plan_import, read_imported_dataset
from recproof.planning.graph import Graph
from recproof.planning.paths import describe_path
from recproof.planning.public_sources import has_public_source
from recproof.planning.raw import UNKNOWN_HASH, RawFiles, find_raw_files
from recproof.planning.rows import Resolved, resolve_row
from recproof.planning.runs import RunPlanner, find_skip_reason
from recproof.planning.selection import select_outputs
from recproof.planning.study import CUSTOM_SUITE, Provenance, Study
from recproof.planning.study_plan import Cell, DatasetPlan, StudyPlan, format_missing_input
from recproof.planning.tuning import compute_provenance, find_mismatch, select_datasets
from recproof.tasks.registry import get_task_module

_INPUT_LABELS = {"order": "times", "label": "labels or ratings"}


def _find_unavailable_reason(model: Resolved, dataset: str, cleaned: Job[Any]) -> str:
    if missing_inputs := model.find_missing_inputs(cleaned.settings.provides):
        return format_missing_input(
            dataset, _INPUT_LABELS.get(missing_inputs[0], missing_inputs[0])
        )
    return find_skip_reason(model, cleaned.directory)


@dataclass(frozen=True)
class StudyJobs:
    tables: Job[StudyPlan]
    figures: Job[StudyPlan]
    report: Job[StudyPlan]


class Planner:
    def __init__(self, config: Config, is_dry_run: bool = False) -> None:
        self.config, self.is_dry_run = config, is_dry_run
        self.graph = Graph(threads=config.params.threads, device=config.params.device)
        self.jobs = self.graph.jobs
        self._raw_files: dict[str, RawFiles] = {}
        self._studies: dict[tuple[str, ...], StudyJobs] = {}
        self._provenance: dict[tuple[str, str], Provenance] = {}
        # For each planned study, the data sets whose tuned settings do not apply, and why.
        self.ignored_tuning: dict[str, dict[str, str]] = {}

    def get_raw_files(self, dataset: str) -> RawFiles:
        raw = self._raw_files.get(dataset)
        if raw is None or raw.unhashed_paths or raw.is_import_pending:
            declaration = self.config.datasets[dataset]
            if raw is None and declaration.imported:
                import_job = plan_import(dataset, self.config.params.data[dataset])
                self.jobs[declaration.imported / RECORD] = import_job
            raw = self._raw_files[dataset] = find_raw_files(dataset, declaration, self.is_dry_run)
            if declaration.imported and not raw.is_import_pending:
                # The import can have finished after the configuration was read.
                self.config.datasets[dataset] = read_imported_dataset(declaration.imported)
        return raw

    def list_pending_imports(self, study: str) -> list[str]:
        datasets = self.config.studies[study].datasets
        return [name for name in datasets if self.get_raw_files(name).is_import_pending]

    def find_pending_job(self, study: str, dataset: str) -> Job[Any] | None:
        """Return the import or cleaning that must finish before the data set's keys are final."""
        if (raw := self.get_raw_files(dataset)).is_import_pending:
            return self.jobs[raw.inputs["rows"].path / RECORD]
        cleaned = self._plan_cleaning(dataset, self.config.studies[study])
        return cleaned if cleaned and not self.graph.get_content_key(cleaned) else None

    def find_unknown_files(self, study: str) -> list[Path]:
        """Return the raw files that must be fetched and hashed before the study is planned."""
        raw_files = [self.get_raw_files(name) for name in self.config.studies[study].datasets]
        return [path for raw in raw_files if not raw.manual_paths for path in raw.unhashed_paths]

    def plan_study(self, name: str) -> StudyJobs:
        """Plan the study, and again whenever one of its data sets has been cleaned."""
        study = self.config.studies[name]
        cleaning_jobs = filter(None, (self._plan_cleaning(data, study) for data in study.datasets))
        keys = (self.graph.get_content_key(job) or job.directory.name for job in cleaning_jobs)
        cache_key = (name, *keys)
        if cache_key not in self._studies:
            study_plan, inputs = self._build_study_plan(name)
            outputs = study_plan.study.outputs.values()
            output_modules = sorted(
                {f"recproof.reporting.outputs.{output.kind}" for output in outputs}
            )
            modules = [*output_modules, get_task_module(study_plan.study.task, "spec")]
            tables = self.graph.add_job("tables", name, study_plan, inputs, modules)
            figures = self.graph.add_job("figures", name, study_plan, inputs, modules)
            report = self.graph.add_job(
                "report", name, study_plan, {"tables": tables, "figures": figures}
            )
            self._studies[cache_key] = StudyJobs(tables, figures, report)
        return self._studies[cache_key]

    def plan_searches(self, name: str) -> dict[tuple[str, str], Job[Any]]:
        """Return the search job of each data set and each of the study's tuned rows."""
        study, jobs = self.config.studies[name], {}
        seed, *other_seeds = study.seeds
        splitting = study.protocols[study.outputs[study.tuned_table].protocol].splitting
        spared = () if splitting.folds else tuple(other_seeds)
        settings = SplitSettings(splitting=splitting, seed=seed, spared=spared)
        for dataset in study.get_datasets(study.tuned_table):
            is_selected = dataset in (self.config.params.tune_datasets or [dataset])
            if is_selected and (cleaned := self._plan_cleaning(dataset, study)):
                # Computed before the searches run, in case a raw file changes meanwhile.
                self.get_provenance(name, dataset)
                for row, model in self._resolve_tunable_rows(study, dataset, cleaned).items():
                    split = self.graph.plan_split(cleaned, settings)
                    jobs[dataset, row] = self.graph.plan_run(model, split, study.trial_count)
        return jobs

    def get_provenance(self, study: str, dataset: str) -> Provenance:
        if (study, dataset) not in self._provenance:
            self._provenance[study, dataset] = compute_provenance(
                self.config.studies[study],
                self.config.datasets[dataset],
                self.get_raw_files(dataset),
                self.config.params.data.get(dataset),
            )
        return self._provenance[study, dataset]

    def _resolve_tunable_rows(
        self, study: Study, dataset: str, cleaned: Job[Any]
    ) -> dict[str, Resolved]:
        untuned, table = study.model_copy(update={"tuned": None}), study.tuned_table
        models = {
            row: resolve_row(untuned, row, dataset, self.config.params.models, table, {})
            for row in study.list_tuned_rows(dataset)
            if study.rows[row].model and study.rows[row].dataset in (None, dataset)
        }
        return {
            row: model
            for row, model in models.items()
            if model.searched and not _find_unavailable_reason(model, dataset, cleaned)
        }

    def _apply_tuning(self, name: str) -> Study:
        """Return the study with only those tuned settings that match its data, split and seeds."""
        study, rows_to_tune = self.config.studies[name], {}
        ignored = self.ignored_tuning[name] = {}
        if not study.tuned:
            return study
        for dataset in study.datasets:
            if dataset in study.tuned.datasets and (cleaned := self._plan_cleaning(dataset, study)):
                if reason := self._find_tuning_mismatch(name, dataset, study.tuned.provenance):
                    ignored[dataset] = reason
                else:
                    rows_to_tune[dataset] = [*self._resolve_tunable_rows(study, dataset, cleaned)]
        return study.model_copy(update={"tuned": select_datasets(study.tuned, rows_to_tune)})

    def _find_tuning_mismatch(
        self, study: str, dataset: str, provenance: dict[str, Provenance]
    ) -> str:
        params, raw_inputs = self.config.params, self.get_raw_files(dataset).inputs.values()
        if dataset not in provenance and dataset in params.data and params.suite != CUSTOM_SUITE:
            return "they were tuned on another data set of that name"
        if any(raw_input.fingerprint == UNKNOWN_HASH for raw_input in raw_inputs):
            return ""
        return find_mismatch(provenance.get(dataset), self.get_provenance(study, dataset))

    def _build_study_plan(self, name: str) -> tuple[StudyPlan, dict[str, Job[Any]]]:
        study = select_outputs(self._apply_tuning(name), self.config.selection.get(name))
        dataset_plans, skipped = {}, {}
        cells: list[Cell] = []
        for dataset in study.datasets:
            declaration, cleaned = (
                self.config.datasets[dataset],
                self._plan_cleaning(dataset, study),
            )
            if cleaned is None:
                skipped[dataset] = self._explain_skipped_dataset(dataset, study)
                continue
            dataset_plans[dataset] = DatasetPlan(
                credit=declaration.credit,
                group=declaration.group,
                is_synthetic=declaration.generator is not None,
                cleaned=cleaned.directory,
                imported=declaration.imported,
                is_public=has_public_source(declaration),
            )
            cells.extend(self._plan_cells(study, dataset, cleaned))
        study_plan = StudyPlan(
            name=name,
            suite=self.config.params.suite,
            study=study,
            datasets=dataset_plans,
            skipped=skipped,
            cells=cells,
        )
        directories = [dataset_plan.cleaned for dataset_plan in dataset_plans.values()]
        directories += [
            directory for cell in cells for directory in (cell.run, cell.evaluation) if directory
        ]
        return study_plan, {
            str(directory): self.jobs[directory / RECORD] for directory in directories
        }

    def _explain_skipped_dataset(self, dataset: str, study: Study) -> str:
        declaration, manual_paths = (
            self.config.datasets[dataset],
            self.get_raw_files(dataset).manual_paths,
        )
        if reason := study.task_spec.get_unsupported_reason(declaration):
            return f"It cannot serve {study.title}: {reason}."
        if declaration.crawl:
            raise RecproofError(f"{dataset}: there is no description {declaration.crawl}")
        return f"{declaration.manual} Save it as {' and '.join(map(str, manual_paths))}.".strip()

    def _plan_cleaning(self, dataset: str, study: Study) -> Job[Any] | None:
        """Return the cleaning job, or None if its table neither exists nor can be built."""
        raw, declaration = self.get_raw_files(dataset), self.config.datasets[dataset]
        if len(raw.inputs) < len(declaration.files) or study.task_spec.get_unsupported_reason(
            declaration
        ):
            return None
        if raw.generation:
            self.jobs[raw.generation.record] = raw.generation
        # A user's file that is added to another suite does not inherit that suite's language.
        is_added = declaration.imported and self.config.params.suite != CUSTOM_SUITE
        language = None if is_added else study.language
        cleaning = study.task_spec.get_cleaning_settings(declaration, language)
        job = self.graph.plan_clean(dataset, cleaning, raw.inputs)
        if job.record.exists():
            inputs = raw.apply_replacements(read_record(job.directory)["raw_sha256"])
            job = self.graph.plan_clean(dataset, cleaning, inputs)
        return job if job.record.exists() or not raw.manual_paths else None

    def _plan_cells(self, study: Study, dataset: str, cleaned: Job[Any]) -> Iterator[Cell]:
        for name, output in study.outputs.items():
            if dataset not in study.get_datasets(name):
                continue
            for row, point in product(output.rows, output.get_points()):
                for seed in study.seeds[: output.max_seeds]:
                    cell = Cell(output=name, dataset=dataset, row=row, point=point, seed=seed)
                    yield cell.model_copy(update=self._plan_cell_jobs(cell, study, cleaned))

    def _resolve_cell(self, study: Study, cell: Cell, row: str, point: dict[str, Any]) -> Resolved:
        return resolve_row(study, row, cell.dataset, self.config.params.models, cell.output, point)

    def _list_peers(self, study: Study, cell: Cell, cleaned: Job[Any]) -> list[Resolved]:
        """Return the models of the cell's output that can be trained on its data set."""
        models = (
            self._resolve_cell(study, cell, row, {})
            for row in study.outputs[cell.output].rows
            if study.rows[row].model and study.rows[row].dataset in (None, cell.dataset)
        )
        return [m for m in models if not _find_unavailable_reason(m, cell.dataset, cleaned)]

    def _plan_cell_jobs(self, cell: Cell, study: Study, cleaned: Job[Any]) -> dict[str, Any]:
        if (dataset := study.rows[cell.row].dataset) not in (None, cell.dataset):
            return {"unavailable": f"the row applies only to {dataset}"}
        output, changes = study.outputs[cell.output], []
        protocol = study.protocols[output.protocol]
        split_seed = study.seeds[0] if study.shared_split else cell.seed
        splitting = SplitSettings(splitting=protocol.splitting, seed=split_seed)
        if file := study.rows[cell.row].get_prediction_path(cell.dataset, cell.seed):
            if not file.is_file():
                return {"unavailable": f"there is no file {describe_path(file)}"}
            split = self.graph.plan_split(cleaned, splitting)
            run = self.graph.plan_predictions(file, study.task, split)
        else:
            model = self._resolve_cell(study, cell, cell.row, output.get_points()[cell.point])
            if reason := _find_unavailable_reason(model, cell.dataset, cleaned):
                return {"unavailable": reason}
            split = self.graph.plan_split(cleaned, splitting)
            peers = self._list_peers(study, cell, cleaned) if model.settings.selectable_base else []
            run_planner = RunPlanner(self.graph, split, study.quick_search, peers)
            run, changes = run_planner.plan_run(model, cell.seed), model.changes
            if protocol.refit:
                run = self.graph.plan_refit(run, ("validation",))
                split = self.graph.get_job(run.inputs["split"])
        evaluation = self.graph.plan_evaluation(run, study.task, split, study.extra_metrics)
        return {"run": run.directory, "evaluation": evaluation.directory, "changes": changes}
