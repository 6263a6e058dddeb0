"""Creates jobs, and computes the keys that name their directories."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from recproof.core.artifacts import Job
from recproof.core.settings import Settings
from recproof.data.raw_files import RAW
from recproof.planning.source_digest import analyze_source


class Stage(NamedTuple):
    directory: Path
    # The number of directories between `directory` and a key, as in <dataset>/<model>.
    name_depth: int = 1


STAGES = {
    "generate": Stage(RAW),
    "adopt": Stage(Path("data/imported")),
    "clean": Stage(Path("data/clean")),
    "split": Stage(Path("data/splits")),
    "pretrain": Stage(Path("data/pretrained"), name_depth=2),
    "search": Stage(Path("results/searches"), name_depth=2),
    "train": Stage(Path("results/runs"), name_depth=2),
    "evaluate": Stage(Path("results/evaluations"), name_depth=2),
    "tables": Stage(Path("results/studies/tables")),
    "figures": Stage(Path("results/studies/figures")),
    "report": Stage(Path("results/studies/chapters")),
}
KEY_LENGTH = 16
# The pretraining steps that have a rule of their own.
_STEP_RULES = {
    "word2vec": "word2vec",
    "entity2vec": "entity2vec",
    "linking": "link_entities",
    "graph_vectors": "embed_graph",
}
PREDICTIONS = "predictions"
RULE_NAMES = ("fetch", "crawl", "import_predictions", *STAGES, *_STEP_RULES.values())


def get_rule_name(job: Job[Any]) -> str:
    """Return the Snakemake rule that runs `job`. Several rules can share one stage."""
    name = job.directory.parent.name
    if job.rule == "pretrain":
        return _STEP_RULES.get(name, job.rule)
    return "import_predictions" if (job.rule, name) == ("train", PREDICTIONS) else job.rule


def compute_key(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:KEY_LENGTH]


@dataclass(frozen=True)
class RawInput:
    """An input that is keyed by `fingerprint`, a digest of its content."""

    path: Path
    fingerprint: str
    # The rule output that must exist before `path` is read.
    dependency: Path | None = None


def make_job[S: Settings](
    rule: str,
    name: str,
    settings: S,
    inputs: Mapping[str, Job[Any] | RawInput] = {},
    modules: Sequence[str] = (),
    *,
    stage: str | None = None,
    threads: int = 1,
    device: str = "cpu",
    root: Path = Path(),
    model_files_digest: str = "",
) -> Job[S]:
    """`modules` are those that the stage imports by name. The device is not in the key."""
    modules = (f"recproof.stages.{stage or rule}", *modules)
    source = analyze_source(modules).digest
    paths, keys, dependencies = {}, {}, []
    for role, job_input in inputs.items():
        if isinstance(job_input, Job):
            paths[role], keys[role] = job_input.directory, job_input.directory.name
            dependencies.append(job_input.record)
        else:
            paths[role], keys[role] = job_input.path, job_input.fingerprint
            dependencies.extend(filter(None, [job_input.dependency]))
    key = compute_key([settings.model_dump(mode="json"), keys, source, threads, model_files_digest])
    directory = root / STAGES[rule].directory / name / key
    return Job(
        rule,
        directory,
        settings,
        paths,
        tuple(dependencies),
        modules,
        source,
        threads,
        device,
        root,
        model_files_digest,
    )
