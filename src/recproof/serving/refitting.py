"""Finds or builds the runs that serve: refits on all rows, and list models."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Lock
from typing import Any

from recproof.core.artifacts import Job, read_inputs, read_record
from recproof.core.errors import RecproofError
from recproof.data.schema import WEIGHT
from recproof.data.splitting.derived_settings import DerivedSplitSettings, MergedPartitions
from recproof.data.splitting.settings import SplitSettings
from recproof.data.splitting.storage import read_partition, read_schema
from recproof.models.registry import get_settings_class, is_bundled
from recproof.models.runs import read_run_settings
from recproof.models.settings import TrainSettings
from recproof.models.top_n.pop import Settings as PopSettings
from recproof.planning.graph import Graph
from recproof.planning.rows import Resolved, resolve_model
from recproof.planning.runs import RunPlanner, find_skip_reason
from recproof.serving.owned_directory import OwnedDirectory
from recproof.tasks.base import load_task
from recproof.tasks.registry import get_task_module, get_task_spec, is_lower_better
from recproof.workflow.job_runner import build_and_store, run_job
from recproof.workflow.lock import lock_workspace
from recproof.workflow.serving_runs import SERVES, find_serving_run
from recproof.workflow.store import restore_missing_inputs

logger = logging.getLogger(__name__)

# The candidates for a rating or click model's lists. The earlier one wins a tie.
LIST_MODELS = ("pop", "itemknn", "rp3beta", "ease")
_ALL_PARTITIONS: MergedPartitions = ("validation", "test")
# Jobs set process-wide thread counts, and name their temporary paths by the process id.
_BUILD_LOCK = Lock()


class Refitter:
    """Runs the jobs of a refit in this process, with `graph.root` as the workspace."""

    def __init__(
        self,
        graph: Graph,
        merged: MergedPartitions,
        build_job: Callable[[Job[Any]], None] = run_job,
    ) -> None:
        self.graph, self.merged, self.build_job = graph, merged, build_job

    def build_run(self, run: Job[Any]) -> Path:
        for job in self.graph.find_missing_jobs([run]):
            self.build_job(job)
        return run.directory

    def select_run(self, models: Sequence[Resolved], split: Job[Any]) -> Path:
        """Run each model's quick search, and return the run with the best validation score."""
        candidates = []
        for model in models:
            if reason := find_skip_reason(model, split.inputs["clean"]):
                logger.warning(f"Skipped {model.name}: {reason}.")
            else:
                candidates.append(model)
        planner = RunPlanner(self.graph, split, has_quick_search=True, peers=candidates)
        runs = (planner.plan_run(model, split.settings.seed) for model in candidates)
        return min(map(self.build_run, runs), key=_compute_selection_loss)

    def build_refit(self, run_directory: Path) -> Path:
        run = self._register_run(run_directory)
        return self.build_run(self.graph.plan_refit(run, self.merged, serves=run))

    def build_list_model(self, run_directory: Path) -> Path:
        """Select a list model on the run's validation rows, and refit it."""
        run = self._register_run(run_directory)
        split = self.graph.get_job(run.inputs["split"])
        feedback = "labels" if load_task(run.settings.model.task).uses_labels else "ratings"
        list_split = self.graph.plan_derived_split(split, feedback=feedback)
        validation = read_partition(self.build_run(list_split), "validation", WEIGHT)
        if not validation[WEIGHT].to_numpy().any():
            # Without validation targets, popularity is the list that needs no selection.
            list_split = self.graph.plan_derived_split(list_split, merged=self.merged)
            settings = TrainSettings(name="pop", model=PopSettings(), seed=split.settings.seed)
            run = self.graph.plan_fixed_epoch_run(settings, list_split, {SERVES: split})
            return self.build_run(run)
        models = [
            resolve_model(name, dict(get_settings_class(name).quick_limits), "list model")
            for name in filter(is_bundled, LIST_MODELS)
        ]
        selected = self._register_run(self.select_run(models, list_split))
        return self.build_run(self.graph.plan_refit(selected, self.merged, serves=split))

    def _register_run(self, directory: Path) -> Job[TrainSettings]:
        """Add a stored run, its base runs and its split to the graph, as finished jobs."""
        record, inputs = read_record(directory), read_inputs(directory)
        model, job = read_run_settings(record), record["settings"]
        for role in model.get_bases():
            self._register_run(inputs[role])
        values = read_record(inputs["split"])["settings"]
        split_settings = (DerivedSplitSettings if "merged" in values else SplitSettings)(**values)
        split = Job("split", inputs["split"], split_settings, read_inputs(inputs["split"]))
        settings = TrainSettings(name=job["name"], model=model, seed=job["seed"])
        run = Job("train", directory, settings, inputs)
        self.graph.jobs |= {split.record: split, run.record: run}
        return run


def _compute_selection_loss(run_directory: Path) -> float:
    """Return the validation score on which `compare` selects, signed so that lower is better."""
    task = read_run_settings(read_record(run_directory)).task
    metric, protocol = get_task_spec(task).main_score
    compute_scores = import_module(get_task_module(task, "evaluation")).compute_scores
    value: float = next(
        score.value
        for score, _ in compute_scores(
            read_inputs(run_directory)["split"], "validation", run_directory
        )
        if (score.slice, score.metric, score.protocol) == ("all", metric, protocol)
    )
    return value if is_lower_better(metric) else -value


def needs_list_model(run_directory: Path) -> bool:
    """Return whether the run predicts ratings or clicks, and so was not validated on lists."""
    task = load_task(read_run_settings(read_record(run_directory)).task)
    has_ratings = "rating" in read_schema(read_inputs(run_directory)["split"]).names
    return not task.scores_item_lists and (task.uses_labels or has_ratings)


@cache
def _get_scratch_workspace() -> OwnedDirectory:
    return OwnedDirectory()


def build_serving_run(kind: str, root: Path, output_root: Path, run: Path) -> Path:
    """Build the `refit` or `list_model` of `run` under `output_root`. Paths are absolute."""
    build = {"refit": Refitter.build_refit, "list_model": Refitter.build_list_model}[kind]
    graph = Graph(output_root, device="auto")
    if output_root != root:
        return build(Refitter(graph, _ALL_PARTITIONS), run)
    restore_missing_inputs(run, root)
    return build(Refitter(graph, _ALL_PARTITIONS, build_and_store), run)


def _reads_relative_paths(run: Path) -> bool:
    """Return whether the run or a base run is a plugin, or names a local file of word vectors."""
    record = read_record(run)
    settings = read_run_settings(record)
    return (
        "code" in record
        or any(getattr(settings, name, None) for name in ("word_file", "word_model"))
        or any(_reads_relative_paths(read_inputs(run)[role]) for role in settings.get_bases())
    )


def _build_in_subprocess(kind: str, root: Path, output_root: Path, run: Path) -> Path:
    """Call `build_serving_run` with `root` as the working directory, which threads share."""
    with NamedTemporaryFile() as result_file:
        command = [sys.executable, "-P", "-m", "recproof.serving.refit_process", result_file.name]
        python_path = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
        process = subprocess.run(
            [*command, kind, root, output_root, run],
            env=os.environ | {"PYTHONPATH": python_path},
            check=False,
        )
        result = os.fsdecode(result_file.read())
    if process.returncode:
        raise RecproofError(result or f"the refit of {run} exited with status {process.returncode}")
    return Path(result)


def _ensure_serving_run(kind: str, root: Path, run: Path, served: Path, message: str) -> Path:
    """Return the run that serves for `served`. If there is none, build it from `run`."""
    if directory := find_serving_run(root, served.relative_to(root)):
        return directory
    logger.warning(message)
    needs_subprocess = kind == "refit" and not root.samefile(".") and _reads_relative_paths(run)
    build = _build_in_subprocess if needs_subprocess else build_serving_run
    with _BUILD_LOCK:
        if not os.access(root, os.W_OK):
            return build(kind, root, _get_scratch_workspace().path, run)
        with lock_workspace(root, wait=True):
            return build(kind, root, root, run)


def _get_selected_run(run_directory: Path) -> Path:
    """Return the run that was validated: the run itself, unless it is a study's refit."""
    return read_inputs(run_directory).get("selected", run_directory)


def ensure_refit(root: Path, run_directory: Path) -> Path:
    """Return the run's refit on all rows, and build it at first use. Paths are absolute."""
    run = _get_selected_run(run_directory)
    message = f"Refitting {run.parent.name} on all rows."
    return _ensure_serving_run("refit", root, run, run, message)


def ensure_list_model(root: Path, run_directory: Path) -> Path:
    """Return the list model of the run's split, and build it at first use. Paths are absolute."""
    run = _get_selected_run(run_directory)
    split, message = read_inputs(run)["split"], "Selecting a list model on the validation rows."
    return _ensure_serving_run("list_model", root, run, split, message)
