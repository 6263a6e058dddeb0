"""The jobs that lead from a cleaned table to a model's run and its scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recproof.core.artifacts import RECORD, Job, read_record
from recproof.core.checksums import FILE_CHECKSUMS
from recproof.core.errors import RecproofError
from recproof.core.settings import Settings
from recproof.data.settings import READERS, Cleaning
from recproof.data.splitting.derived_settings import DerivedSplitSettings, MergedPartitions
from recproof.data.splitting.settings import SplitSettings
from recproof.evaluation.settings import EvaluateSettings
from recproof.models.settings import ModelSettings, SearchSettings, TrainSettings
from recproof.planning.hashes import compute_content_hash
from recproof.planning.jobs import PREDICTIONS, RawInput, compute_key, make_job
from recproof.planning.model_files import compute_model_files_digest
from recproof.planning.rows import Resolved
from recproof.pretraining.step import Pretraining, PretrainSettings
from recproof.tasks.registry import get_task_module

Inputs = Mapping[str, Job[Any] | RawInput]


@dataclass
class Graph:
    root: Path = Path()
    threads: int = 1
    device: str = "cpu"
    # Every job planned so far, by its record's path.
    jobs: dict[Path, Job[Any]] = field(default_factory=dict)
    _model_files_digests: dict[tuple[str, str], str] = field(default_factory=dict)
    _content_keys: dict[Path, str] = field(default_factory=dict)
    _provisional_records: set[Path] = field(default_factory=set)

    def add_job[S: Settings](
        self,
        rule: str,
        name: str,
        settings: S,
        inputs: Inputs,
        modules: Sequence[str] = (),
        **options: Any,
    ) -> Job[S]:
        job = make_job(rule, name, settings, inputs, modules, root=self.root, **options)
        if not self._provisional_records.isdisjoint(job.dependencies):
            self._provisional_records.add(job.record)
        return self.jobs.setdefault(job.record, job)

    def is_provisional(self, job: Job[Any]) -> bool:
        """Return whether the job was planned before its cleaned table existed.

        Its key is valid, but covers the reader's source, and differs from that of a later plan.
        """
        return job.record in self._provisional_records

    def get_content_key(self, cleaned: Job[Any]) -> str | None:
        """Return a digest of a cleaning job's settings and output files, if it has finished."""
        if cleaned.record not in self._content_keys and cleaned.record.exists():
            checksums = read_record(cleaned.directory).get(FILE_CHECKSUMS, cleaned.directory.name)
            settings = cleaned.settings.model_dump(mode="json")
            self._content_keys[cleaned.record] = compute_key([settings, checksums])
        return self._content_keys.get(cleaned.record)

    def find_missing_jobs(self, targets: Iterable[Job[Any]]) -> list[Job[Any]]:
        """Return the unfinished jobs that `targets` need, in topological order."""
        visited_records: set[Path] = set()

        def visit_job(record: Path) -> Iterator[Job[Any]]:
            if record in self.jobs and record not in visited_records and not record.exists():
                visited_records.add(record)
                for dependency in self.jobs[record].dependencies:
                    yield from visit_job(dependency)
                yield self.jobs[record]

        return [job for target in targets for job in visit_job(target.record)]

    def collect_dependencies(self, target: Job[Any]) -> list[Job[Any]]:
        """Return `target` and all jobs that it depends on, finished or not."""
        jobs, pending = {target.record: target}, [target]
        while pending:
            for record in pending.pop().dependencies:
                if record in self.jobs and record not in jobs:
                    jobs[record] = self.jobs[record]
                    pending.append(jobs[record])
        return list(jobs.values())

    def plan_clean(self, dataset: str, settings: Cleaning, inputs: Inputs) -> Job[Cleaning]:
        return self.add_job("clean", dataset, settings, inputs, [f"{READERS}.{settings.format}"])

    def plan_split(self, cleaned: Job[Any], settings: SplitSettings) -> Job[SplitSettings]:
        content_key = self.get_content_key(cleaned)
        table = RawInput(cleaned.directory, content_key or cleaned.directory.name, cleaned.record)
        job = self.add_job("split", cleaned.directory.parent.name, settings, {"clean": table})
        if not content_key:
            self._provisional_records.add(job.record)
        return job

    def plan_run(self, model: Resolved, split: Job[SplitSettings], trials: int = 0) -> Job[Any]:
        """Plan a training job or, with `trials`, a search on top of its base models' searches."""
        bases = {role: self.plan_run(base, split, trials) for role, base in model.bases.items()}
        job = TrainSettings(name=model.name, model=model.settings, seed=split.settings.seed)
        if trials:
            job = SearchSettings(**dict(job), trials=trials, searched=model.searched)
        return self.plan_training("search" if trials else "train", job, split, bases)

    def plan_training(
        self,
        rule: str,
        job: TrainSettings,
        split: Job[SplitSettings],
        runs: Mapping[str, Job[Any]],
        stage: str | None = None,
    ) -> Job[Any]:
        """Plan a job that trains on `split`. `runs` are the runs that it reads, by role."""
        settings = job.model
        steps = {
            role: self._plan_pretraining(step, split)
            for role, step in settings.get_inputs().items()
        }
        models = [settings, *(run.settings.model for run in runs.values())]
        modules = [model.get_implementation_module() for model in models]
        return self.add_job(
            rule,
            f"{split.directory.parent.name}/{job.name}",
            job,
            {"split": split, **steps, **runs},
            [*modules, get_task_module(settings.task, "runtime")],
            stage=stage,
            threads=self.threads,
            device=self.device,
            model_files_digest=self._get_model_files_digest(job.name, settings),
        )

    def get_job(self, directory: Path) -> Job[Any]:
        return self.jobs[directory / RECORD]

    def plan_derived_split(self, split: Job[Any], **changes: Any) -> Job[Any]:
        """Plan a copy of `split`. `changes` are fields of `DerivedSplitSettings`."""
        # The key of `split` already covers the cleaned table's content.
        cleaned = split.inputs["clean"]
        table = RawInput(cleaned, split.directory.name, cleaned / RECORD)
        settings = DerivedSplitSettings(**dict(split.settings) | changes)
        inputs: Inputs = {"held_out": split, "clean": table}
        name = split.directory.parent.name
        return self.add_job("split", name, settings, inputs, stage="derived_split")

    def plan_refit(
        self, selected: Job[TrainSettings], merged: MergedPartitions, **extra_inputs: Job[Any]
    ) -> Job[TrainSettings]:
        """Plan `selected` again, with the partitions `merged` among its training rows.

        The refit trains for the best epoch count of `selected`. Its pretraining steps and base
        models use the same rows. Its split is `get_job(refit.inputs["split"])`.
        """
        split = self.plan_derived_split(self.get_job(selected.inputs["split"]), merged=merged)
        bases = {
            role: self.plan_refit(self.get_job(selected.inputs[role]), merged)
            for role in selected.settings.model.get_bases()
        }
        inputs = {"selected": selected, **bases, **extra_inputs}
        return self.plan_fixed_epoch_run(selected.settings, split, inputs)

    def plan_fixed_epoch_run(
        self, settings: TrainSettings, split: Job[Any], inputs: Inputs
    ) -> Job[TrainSettings]:
        """Plan a run without validation. `inputs` has its base runs, and optionally `selected`."""
        model = settings.model
        steps = {
            role: self._plan_pretraining(step, split) for role, step in model.get_inputs().items()
        }
        return self.add_job(
            "train",
            f"{split.directory.parent.name}/{settings.name}",
            settings,
            {"split": split, **steps, **inputs},
            [model.get_implementation_module(), get_task_module(model.task, "runtime")],
            stage="refit",
            threads=self.threads,
            device=self.device,
            model_files_digest=self._get_model_files_digest(settings.name, model),
        )

    def plan_predictions(self, file: Path, task: str, split: Job[Any]) -> Job[Any]:
        """Plan the import of another program's predictions as a run."""
        inputs: Inputs = {
            "split": split,
            "file": RawInput(file, compute_content_hash(file, self.root)),
        }
        name = f"{split.directory.parent.name}/{PREDICTIONS}"
        modules = [get_task_module(task, "runtime")]
        return self.add_job(
            "train", name, EvaluateSettings(task=task), inputs, modules, stage="predictions"
        )

    def plan_evaluation(
        self, run: Job[Any], task: str, split: Job[Any], extra_metrics: tuple[str, ...] = ()
    ) -> Job[Any]:
        name, inputs = "/".join(run.directory.parts[-3:-1]), {"split": split, "run": run}
        if "selected" in run.inputs:
            selected = self.get_job(run.inputs["selected"])
            inputs["selected_run"] = selected
            inputs["selected_split"] = self.get_job(selected.inputs["split"])
        modules = [get_task_module(task, "evaluation")]
        settings = EvaluateSettings(task=task, extra_metrics=extra_metrics)
        return self.add_job("evaluate", name, settings, inputs, modules)

    def _get_model_files_digest(self, name: str, settings: ModelSettings) -> str:
        cache_key = (name, repr(settings))
        if cache_key not in self._model_files_digests:
            digest = compute_model_files_digest(settings, self.root)
            self._model_files_digests[cache_key] = digest
        return self._model_files_digests[cache_key]

    def _plan_pretraining(self, step: Pretraining, split: Job[SplitSettings]) -> Job[Any]:
        step = step.pin_sources()
        inputs: dict[str, Job[Any] | RawInput] = {"split": split}
        for role, dependency in step.get_inputs().items():
            if isinstance(dependency, Path):
                if not dependency.is_file():
                    raise RecproofError(f"{step.step}: there is no file {dependency}")
                inputs[role] = RawInput(dependency, compute_content_hash(dependency, self.root))
            else:
                inputs[role] = self._plan_pretraining(dependency, split)
        settings = PretrainSettings(step=step, seed=split.settings.seed)
        name = f"{split.directory.parent.name}/{step.step}"
        return self.add_job(
            "pretrain", name, settings, inputs, [f"recproof.pretraining.{step.step}"]
        )
