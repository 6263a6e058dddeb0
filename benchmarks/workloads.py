"""The scaling benchmark's workload for each task."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from benchmarks import generators
from recproof.tasks.registry import get_task_spec

NAME = "generated"


@dataclass(frozen=True)
class Workload:
    """The counts are those at the `public` size. Rows and users grow with the factor."""

    task: str
    generate: Callable[[Path, int, int, int], dict[str, str]]
    rows: int
    users: int
    items: int
    # The items at 100 times the size. Between the two, they grow by a power of the factor.
    max_items: int
    dataset: dict[str, Any]
    protocol: dict[str, Any]
    model: str
    settings: dict[str, Any]
    metric: str
    last_job: str = "evaluate"
    # If set, the workload runs only at this factor.
    only_times: int | None = None
    # The maximum number of users to rank.
    ranked_users: int | None = None

    def compute_counts(self, times: int) -> dict[str, int]:
        items = self.items * (self.max_items / self.items) ** (math.log(times) / math.log(100))
        return {"rows": self.rows * times, "users": self.users * times, "items": round(items)}

    def write_workspace(self, workspace: Path, times: int) -> None:
        raw = workspace / "data/raw" / NAME
        raw.mkdir(parents=True)
        files = self.generate(raw, *self.compute_counts(times).values())
        dataset = self.dataset | {"files": {role: {"name": name} for role, name in files.items()}}
        output = {
            **get_task_spec(self.task).default_table,
            "title": NAME,
            "rows": [NAME],
            "metrics": [self.metric],
        }
        study = {
            "title": NAME,
            "paper": "none",
            "task": self.task,
            "seeds": 1,
            "protocols": {"paper": self.protocol},
            "rows": {NAME: {"model": self.model, "settings": self.settings | {"epochs": 1}}},
            "outputs": {"comparison": output},
            "suites": {"public": {"datasets": [NAME]}},
        }
        for name, content in {
            "params.yaml": {"device": "cpu"},
            f"workflow/datasets/{NAME}.yaml": {NAME: dataset},
            f"workflow/studies/{NAME}.yaml": study,
        }.items():
            (workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (workspace / name).write_text(yaml.safe_dump(content))


RATING = Workload(
    "rating",
    generators.write_reviews,
    rows=10_000,
    users=1400,
    items=900,
    max_items=90_000,
    dataset={"format": "amazon"},
    protocol={"order": "random"},
    model="deepconn",
    settings={
        "word_vectors": "random",
        "word_size": 32,
        "kernels": 32,
        "factors": 16,
        "document_length": 300,
        "batch_size": 512,
    },
    metric="mse",
)
WORKLOADS = {
    "rating": RATING,
    "click": Workload(
        "click",
        generators.write_films,
        rows=100_000,
        users=1000,
        items=1700,
        max_items=17_000,
        dataset={"format": "movielens", "columns": ["rating", "time"], "attributes": ["genres"]},
        protocol={"order": "time"},
        model="pmn",
        settings={"batch_size": 4096},
        metric="auc",
    ),
    "next-item": Workload(
        "next_item",
        generators.write_events,
        rows=130_000,
        users=10_000,
        items=12_000,
        max_items=350_000,
        dataset={"format": "events", "columns": ["time"]},
        protocol={"order": "last", "negatives": 99},
        model="gru4rec",
        settings={"softmax": "sampled", "batch_size": 64},
        metric="ndcg@10",
        ranked_users=10_000,
    ),
    "reviews-5m": replace(RATING, last_job="corpus", only_times=500),
}
