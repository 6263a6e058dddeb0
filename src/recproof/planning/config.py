"""Reads a workspace's settings, and validates all of them before any job runs."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.core.settings import check_is_name, validate_settings
from recproof.core.yaml_files import merge_mappings, read_yaml
from recproof.data.settings import Dataset
from recproof.models.registry import replaces_bundled
from recproof.planning.custom_data import Build, adopt_data, read_imported_dataset
from recproof.planning.params import Params, check_overrides, drop_placeholders
from recproof.planning.raw import choose_source
from recproof.planning.rows import resolve_row
from recproof.planning.selection import resolve_selection
from recproof.planning.study import CUSTOM_SUITE, Study, read_study
from recproof.planning.tuning import read_tuned

PARAMS = Path("params.yaml")
_STANDARD_SUITES = ("demo", "public", "paper", CUSTOM_SUITE)


@dataclass(frozen=True)
class Config:
    params: Params
    datasets: dict[str, Dataset]
    # All studies that define `params.suite`, selected or not.
    studies: dict[str, Study]
    workflow: Path
    # The studies of the targets `all` and `tune`, each with its selected outputs.
    selection: dict[str, list[str]] = field(default_factory=dict)

    def get_tuned_path(self, study: str) -> Path:
        return get_tuned_path(self.workflow, self.params.suite, study)


def get_tuned_path(workflow: Path, suite: str, study: str) -> Path:
    return workflow / "tuned" / suite / f"{study}.yaml"


def read_config(workflow: Path, command_line: dict[str, Any], build: Build) -> Config:
    """Read and validate all settings. `build` runs the job that imports a custom data set."""
    file_values = read_yaml(PARAMS)
    for location, values in [(str(PARAMS), file_values), ("--config", command_line)]:
        layer = validate_settings(Params, drop_placeholders(Params, values), location)
        check_overrides(layer.models, f"{location}: models")
    params = validate_settings(Params, merge_mappings(file_values, command_line), str(PARAMS))
    if params.suite == CUSTOM_SUITE and not params.data:
        raise RecproofError(
            f"{PARAMS}: the suite {CUSTOM_SUITE} needs your files under `data`, "
            "as in `data: {shop: {file: ratings.csv}}`"
        )

    paths = sorted(workflow.glob("studies/*.yaml"))
    studies_by_path = {path: read_study(path, list(params.data)) for path in paths}
    suites = {suite for study_by_suite in studies_by_path.values() for suite in study_by_suite}
    for suite in (params.suite, *(file_values.get("suites") or {}), *params.suites):
        if suite not in suites and (suite == params.suite or suite not in _STANDARD_SUITES):
            raise RecproofError(
                f"{PARAMS} or --config: {format_unknown_name('suite', suite, suites)}"
            )

    config = Config(params, _read_datasets(workflow / "datasets"), {}, workflow)
    if duplicates := config.datasets.keys() & params.data.keys():
        raise RecproofError(
            f"{PARAMS}: data: {workflow / 'datasets'} has a '{min(duplicates)}' too"
        )
    dataset_names = [*config.datasets, *params.data]
    for path, study_by_suite in studies_by_path.items():
        check_is_name(path.stem, path)
        if study := study_by_suite.get(params.suite):
            for name in study.datasets:
                if name not in dataset_names:
                    message = format_unknown_name("data set", name, dataset_names)
                    raise RecproofError(f"{path}: {message}")
                if name not in config.datasets:
                    config.datasets[name] = read_imported_dataset(
                        adopt_data(name, params.data[name], build)
                    )
            tuned_path = config.get_tuned_path(path.stem)
            config.studies[path.stem] = _apply_params(study, tuned_path, params)
        elif path.stem in (params.studies or ()):
            raise RecproofError(
                f"studies: {path} has no suite '{params.suite}'. Add it under `suites`, "
                f"or set `suite` to one of: {', '.join(study_by_suite)}."
            )
    for name in params.tune_datasets or ():
        if name not in dataset_names:
            message = format_unknown_name("data set", name, dataset_names)
            raise RecproofError(f"tune_datasets: {message}")
    return replace(config, selection=resolve_selection(params, config.studies))


def _apply_params(study: Study, tuned_path: Path, params: Params) -> Study:
    """Return `study` with the seeds, trials and tuned settings, after validating every row."""
    suite_params = params.suites.get(params.suite)
    study = study.model_copy(
        update={
            "seeds": (suite_params and suite_params.seeds) or study.seeds,
            "trials": params.trials or study.trials,
            "tuned": read_tuned(tuned_path),
        }
    )
    # A row that does not suit a replacing plugin fails its own study only, when that is planned.
    checked_rows = {
        label for label, row in study.rows.items() if row.model and not replaces_bundled(row.model)
    }
    for name, output in study.outputs.items():
        for dataset in study.get_datasets(name):
            for row in (row for row in output.rows if row in checked_rows):
                for point in output.get_points().values():
                    resolve_row(study, row, dataset, params.models, name, point)
    return study


def _read_datasets(directory: Path) -> dict[str, Dataset]:
    datasets: dict[str, Dataset] = {}
    for path in sorted(directory.glob("*.yaml")):
        for name, values in read_yaml(path).items():
            if name in datasets:
                raise RecproofError(f"{path}: another file declares the data set '{name}' too")
            check_is_name(name, path)
            datasets[name] = choose_source(
                name, validate_settings(Dataset, values, f"{path}: {name}")
            )
    return datasets
