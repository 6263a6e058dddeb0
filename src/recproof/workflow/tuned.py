"""Writes the settings that a study's searches selected, for later runs to read."""

from pathlib import Path
from typing import Any

import yaml

from recproof.core.artifacts import read_record, write_atomically
from recproof.planning.planner import Planner
from recproof.planning.study import Provenance, Tuned
from recproof.planning.tuning import get_assumed_provenance_path

_HEADER = "# Selected by `snakemake tune`, on validation rows. `trials` is each model's budget.\n"


def write_tuned(planner: Planner, study: str) -> bool:
    """Merge the searches' results into the tuned file, if all have finished."""
    searches = planner.plan_searches(study)
    if not (searches and all(job.record.exists() for job in searches.values())):
        return False
    trial_count = planner.config.studies[study].trial_count
    previous = planner.config.studies[study].tuned or Tuned(trials=trial_count, datasets={})
    datasets = {name: dict(rows) for name, rows in previous.datasets.items()}
    provenance = {name: Provenance(trials=previous.trials) for name in datasets}
    provenance |= {name: value for name, value in previous.provenance.items() if name in datasets}
    for (dataset, row), job in searches.items():
        # Rows of an earlier search stay only if one provenance and budget describes all rows.
        if provenance.get(dataset) != (current := planner.get_provenance(study, dataset)):
            datasets[dataset], provenance[dataset] = {}, current
        record = read_record(job.directory)
        datasets[dataset][row] = record["trials"][record["best"]]["settings"]
    values = {
        "trials": trial_count,
        "datasets": datasets,
        "provenance": _dump_provenance(provenance),
    }
    _write_yaml(planner.config.get_tuned_path(study), values, _HEADER)
    return True


def write_assumed_provenance(planner: Planner, study: str) -> None:
    """Tie a release-1 tuned file to the data and seeds of the first run that applies it."""
    tuned, applied = (
        planner.config.studies[study].tuned,
        planner.plan_study(study).report.settings.study,
    )
    if not (tuned and applied.tuned):
        return
    assumed = {
        name: planner.get_provenance(study, name).model_copy(update={"trials": tuned.trials})
        for name in applied.tuned.datasets
        if name not in tuned.provenance
    }
    if assumed:
        path = get_assumed_provenance_path(planner.config.get_tuned_path(study))
        _write_yaml(path, _dump_provenance(tuned.provenance | assumed))


def _dump_provenance(provenance: dict[str, Provenance]) -> dict[str, Any]:
    return {name: value.model_dump(exclude_none=True) for name, value in provenance.items()}


def _write_yaml(path: Path, values: dict[str, Any], header: str = "") -> None:
    text = yaml.safe_dump(values, sort_keys=False, default_flow_style=None, width=200)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(header + text, encoding="utf-8")
