"""Scores a run's stored predictions, and keeps each test user's influence on each score."""

from importlib import import_module
from pathlib import Path

from recproof.core.artifacts import Job, Metadata
from recproof.data.splitting.repeats import read_repeat_rule
from recproof.data.splitting.storage import HELD_OUT, has_partition, read_partition
from recproof.evaluation.influence import UserInfluences
from recproof.evaluation.settings import EvaluateSettings
from recproof.tasks.registry import get_task_module


def run_stage(job: Job[EvaluateSettings], output_directory: Path) -> Metadata:
    compute_scores = import_module(get_task_module(job.settings.task, "evaluation")).compute_scores
    split = job.inputs["split"]
    influences = UserInfluences(read_partition(split, "test", "owner")["owner"].to_numpy())
    scores: Metadata = {partition: [] for partition in HELD_OUT}
    for partition in HELD_OUT:
        # A refit has trained on the validation rows, so they score the run that it repeats.
        prefix = "selected_" * (partition == "validation" and "selected_run" in job.inputs)
        run_directory = job.inputs[f"{prefix}run"]
        if not has_partition(run_directory, partition):
            continue
        measurements = compute_scores(
            job.inputs[f"{prefix}split"], partition, run_directory, *job.settings.extra_metrics
        )
        for score, influence in measurements:
            scores[partition].append(score)
            if partition == "test" and influence is not None:
                influences.add_score(score, influence)
    influences.save(output_directory)
    rule = read_repeat_rule(split)
    return scores | ({} if rule.mode == "exclude" else {"repeats": rule.model_dump()})
