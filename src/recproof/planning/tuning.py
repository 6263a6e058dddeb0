"""Binds tuned settings to the data, the split and the seeds that they were selected with."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recproof.core.settings import validate_settings
from recproof.core.yaml_files import read_yaml
from recproof.data.custom.settings import CustomData
from recproof.data.settings import Dataset
from recproof.planning.hashes import compute_content_hash
from recproof.planning.jobs import KEY_LENGTH
from recproof.planning.raw import RawFiles
from recproof.planning.study import Provenance, Study, Tuned

# Release 1 recorded no provenance. A run records the provenance that it assumed for such a file.
_ASSUMED_PROVENANCE = Path(".snakemake/tuned")


def get_assumed_provenance_path(tuned_path: Path) -> Path:
    return _ASSUMED_PROVENANCE / tuned_path.parent.name / tuned_path.name


def read_tuned(path: Path) -> Tuned | None:
    if not path.exists():
        return None
    values = read_yaml(path)
    if "provenance" not in values and (assumed := get_assumed_provenance_path(path)).exists():
        values["provenance"] = read_yaml(assumed)
    return validate_settings(Tuned, values, str(path))


def compute_provenance(
    study: Study, dataset: Dataset, raw_files: RawFiles, custom_data: CustomData | None
) -> Provenance:
    """Return the provenance that a search would have now.

    It covers no source code and no default value, so that tuning survives an upgrade.
    """
    if custom_data:
        paths = custom_data.get_paths()
        hashes = {role: compute_content_hash(path) for role, path in paths.items()}
        reading = custom_data.model_dump(
            mode="json", exclude_defaults=True, exclude={*paths, "files"}
        )
    else:
        hashes = {role: raw_input.fingerprint for role, raw_input in raw_files.inputs.items()}
        cleaning = study.task_spec.get_cleaning_settings(dataset)
        reading = cleaning.model_dump(mode="json", exclude_defaults=True)
    splitting = study.protocols[study.outputs[study.tuned_table].protocol].splitting
    split_values = splitting.model_dump(mode="json", exclude_defaults=True)
    return Provenance(
        trials=study.trial_count,
        data=_compute_digest(hashes),
        split=_compute_digest([reading, study.task, study.language, split_values]),
        seeds=None if splitting.folds else study.seeds,
    )


def _compute_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]


def find_mismatch(recorded: Provenance | None, current: Provenance) -> str:
    """Return why settings with the `recorded` provenance do not apply, or "" if they do."""
    # Only a split with folds has no `seeds`. Its folds test on the rows of any other split.
    if current.seeds is None and (recorded is None or recorded.split is None):
        return "they were tuned before the split had folds"
    if recorded is None:
        return ""
    if recorded.data not in (None, current.data):
        return "they were tuned on other data"
    if recorded.split not in (None, current.split):
        return "they were tuned with other reading, cleaning or split settings"
    if new_seeds := sorted(set(current.seeds or ()) - set(recorded.seeds or current.seeds or ())):
        return f"seeds {new_seeds} may test on the rows that they were tuned on"
    return ""


def select_datasets(tuned: Tuned, rows_to_tune: Mapping[str, list[str]]) -> Tuned | None:
    """Keep the data sets in `rows_to_tune`, and list their rows that have no tuned settings."""
    if not rows_to_tune:
        return None
    return Tuned(
        trials=max(map(tuned.get_trial_count, rows_to_tune)),
        datasets={name: tuned.datasets[name] for name in rows_to_tune},
        provenance={name: Provenance(trials=tuned.get_trial_count(name)) for name in rows_to_tune},
        untuned_rows={
            name: [row for row in rows if row not in tuned.datasets[name]]
            for name, rows in rows_to_tune.items()
        },
    )
