"""Decides, before a study is written, whether its lists include a user's earlier items."""

from pathlib import Path

from recproof.data.settings import Dataset
from recproof.data.splitting.settings import SplitSettings, Splitting
from recproof.planning.graph import Graph
from recproof.planning.raw import find_raw_files
from recproof.tasks.spec import TaskSpec
from recproof.workflow.job_runner import run_job


def includes_repeats(
    root: Path, name: str, dataset: Dataset, spec: TaskSpec, splitting: Splitting
) -> bool:
    """Return the rule of the first seed's split. The workflow reuses the jobs that this runs."""
    if splitting.repeats != "auto":
        return splitting.repeats == "include"
    # Imported here, since a comparison that names its models needs no numerical library.
    from recproof.data.splitting.repeats import read_repeat_rule

    graph, raw_files = Graph(root), find_raw_files(name, dataset)
    cleaned = graph.plan_clean(name, spec.get_cleaning_settings(dataset), raw_files.inputs)
    if not cleaned.record.exists():
        run_job(cleaned)
    # The split's key covers the cleaned table's content, so it is planned second.
    split = graph.plan_split(cleaned, SplitSettings(splitting=splitting, seed=0))
    if not split.record.exists():
        run_job(split)
    return read_repeat_rule(split.directory).includes_repeats
