"""Sets up a comparison of models on the user's data, as a study like any other."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from recproof.comparison.model_selection import (
    get_adapted_settings,
    list_default_models,
    resolve_for_dataset,
)
from recproof.comparison.winner import format_claim
from recproof.core.artifacts import write_atomically
from recproof.core.errors import RecproofError
from recproof.core.yaml_files import read_yaml
from recproof.data.custom.names import make_identifiers
from recproof.data.settings import Dataset
from recproof.models.registry import get_display_name, get_settings_class, is_bundled
from recproof.planning.config import get_tuned_path
from recproof.planning.study import CUSTOM_SUITE
from recproof.tasks.registry import get_task_spec
from recproof.tasks.spec import TaskSpec

_HEADER_PREFIX = "# Written by `recproof compare`, which leaves it alone once you edit it: "


@dataclass(frozen=True)
class Comparison:
    task: str
    models: Sequence[str]
    seeds: int
    split: str | None = None
    trials: int | None = None
    # Each further row's file of predictions.
    predictions: Mapping[str, str] = field(default_factory=dict)
    repeat_items: str | None = None

    @property
    def protocol(self) -> dict[str, Any]:
        """The fields of `Splitting`."""
        overrides = {"order": self.split, "repeats": self.repeat_items}
        values = {**self.spec.default_split, **{k: v for k, v in overrides.items() if v}}
        return values | ({"folds": True} if values.get("order") == "random" else {})

    @property
    def name(self) -> str:
        return self.spec.display_name

    @property
    def spec(self) -> TaskSpec:
        return get_task_spec(self.task)

    def build_study(
        self,
        name: str,
        datasets: Mapping[str, Dataset],
        datasets_with_repeats: Collection[str] = (),
    ) -> dict[str, Any]:
        """Return the study file's content. `name` is the data set that this command compares."""
        dataset = datasets[name]
        # Each model with a data set that it must be able to serve.
        models = dict.fromkeys(self.models, dataset) or {
            model: candidate
            for key, candidate in datasets.items()
            for model in list_default_models(self.task, candidate, key in datasets_with_repeats)
        }
        rows: dict[str, dict[str, str]] = {}
        required_models = dict.fromkeys(models)
        for model in models:
            if not (settings_class := get_settings_class(model, "--models")).serves_task(self.task):
                task = settings_class.task
                raise RecproofError(f"{model} is a model for --task {task.replace('_', '-')}")
            resolved = resolve_for_dataset(model, models[model], {}, self.task)
            bases = [base.name for base in resolved.bases.values()]
            label_parts = [model] if settings_class.selectable_base else [*bases, model]
            rows["-".join(map(get_display_name, label_parts))] = {"model": model}
            required_models |= dict.fromkeys(bases)
        if duplicates := rows.keys() & self.predictions.keys():
            raise RecproofError(f"--predictions: a model is called {min(duplicates)} too")
        restriction = {"dataset": name} if len(datasets) > 1 else {}
        for label, file in self.predictions.items():
            rows[label] = {"predictions": file} | ({} if "{dataset}" in file else restriction)
        overrides = {
            dataset_name: {
                model: settings
                for model in required_models
                if (settings := get_adapted_settings(model, datasets[dataset_name]))
            }
            for dataset_name in datasets
        }
        claims = self._build_claims(rows)
        return {
            "title": f"Your data: the {self.name} task",
            "paper": "A comparison of models on your own data.",
            "task": self.task,
            "seeds": self.seeds,
            "trials": self.trials,
            "method": [
                "Each model stops on its validation score, and is tested at its best epoch.",
                *self.spec.describe_method(datasets),
                *(
                    f"To suit {dataset_name}, {get_display_name(model)} has {settings}."
                    for dataset_name, model_settings in overrides.items()
                    for model, settings in model_settings.items()
                ),
            ],
            "protocols": {"paper": self.protocol},
            "quick_search": True,
            "shared_split": self.spec.shares_time_split and self.protocol.get("order") != "random",
            "models": {
                model: dict(limits)
                for model in models
                if not self.models and (limits := get_settings_class(model).quick_limits)
            },
            "dataset_models": overrides,
            "rows": rows,
            "outputs": self._build_outputs(list(rows), bool(claims)),
            "claims": claims,
            "suites": {CUSTOM_SUITE: {"datasets": list(datasets)}},
        }

    def _build_outputs(self, rows: list[str], has_claims: bool) -> dict[str, Any]:
        table = {"title": "Test scores", **self.spec.default_table, "rows": rows}
        outputs = {"comparison": table}
        if has_claims:
            outputs["verdicts"] = {"kind": "verdicts", "title": "Which differences are real"}
        for name, overrides in self.spec.extra_tables.items():
            outputs[name] = table | dict(overrides)
        lines = ["Users", "Items", "Events", "Events per user", "Events per item"]
        return outputs | {
            "curves": {"kind": "curves", "title": "Learning curves", "of": "comparison"},
            "cost": {"kind": "cost", "title": "Accuracy against training time", "of": "comparison"},
            "statistics": {"kind": "statistics", "title": "Data", "lines": lines},
        }

    def _is_reference(self, model: str) -> bool:
        return is_bundled(model) or model in self.spec.baselines

    def _build_claims(self, rows: dict[str, dict[str, str]]) -> dict[str, Any]:
        """Each model beats the simple baseline, and each plugin beats all reference models."""
        trivial, baseline = map(get_display_name, self.spec.baselines)
        reference_rows = [
            label for label, row in rows.items() if self._is_reference(row.get("model", ""))
        ]
        pairs = list(
            product([label for label in rows if label not in reference_rows], reference_rows)
        )
        pairs += [
            (label, baseline)
            for label in reference_rows
            if baseline in reference_rows and label not in (trivial, baseline)
        ]
        metric, protocol = self.spec.main_score
        common_fields = {"output": "comparison", "metric": metric, "candidates": protocol}
        names = make_identifiers(format_claim(*pair) for pair in pairs)
        return {
            name: {
                "text": format_claim(better, worse),
                "better": better,
                "worse": worse,
                **common_fields,
            }
            for name, (better, worse) in zip(names, pairs, strict=True)
        }


def get_study_path(root: Path, study: str) -> Path:
    return root / "workflow/studies" / f"{study}.yaml"


def is_tuned(root: Path, study: str, dataset: str) -> bool:
    """Return whether the study's tuned file has settings for `dataset`, current or not."""
    path = get_tuned_path(root / "workflow", CUSTOM_SUITE, study)
    return path.exists() and dataset in read_yaml(path).get("datasets", {})


def _format_checksum_header(body: str) -> str:
    return f"{_HEADER_PREFIX}{hashlib.sha256(body.encode()).hexdigest()[:12]}\n"


def check_is_unedited(path: Path) -> None:
    if path.exists():
        first, *rest = path.read_text(encoding="utf-8").splitlines(keepends=True) or [""]
        if first != _format_checksum_header("".join(rest)):
            raise RecproofError(
                f"{path} has your edits. Run it with `recproof run`, or delete it to start anew."
            )


def write_study(path: Path, study: dict[str, Any]) -> None:
    body = yaml.safe_dump(
        study, sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
    )
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(_format_checksum_header(body) + body, encoding="utf-8")


def list_compared_datasets(path: Path) -> list[str]:
    """Return the data sets of a study file that `compare` wrote, from the least recent."""
    if not (path.is_file() and path.read_bytes().startswith(_HEADER_PREFIX.encode())):
        return []
    return list(read_yaml(path).get("suites", {}).get(CUSTOM_SUITE, {}).get("datasets", []))
