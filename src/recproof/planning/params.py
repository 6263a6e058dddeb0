"""The user's `params.yaml`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt

from recproof.core.settings import Name, Settings, validate_settings
from recproof.data.custom.settings import CustomData
from recproof.models.registry import get_settings_class, replaces_bundled

MAX_SEEDS = 1000


def _expand_seed_count(seeds: Any) -> Any:
    # `--config` passes a nested number as a string.
    if isinstance(seeds, int | str) and str(seeds).removeprefix("-").isdecimal():
        seeds = int(seeds)
        if not 1 <= seeds <= MAX_SEEDS:
            raise ValueError(f"a count of seeds must be between 1 and {MAX_SEEDS}, not {seeds}")
        return list(range(seeds))
    return seeds


def _sort_distinct_seeds(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("a seed is listed twice")
    return sorted(seeds)


def _split_names(names: Any) -> Any:
    """Accept `--config studies=a,b`, which Snakemake passes as one string."""
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else names


# A list of seeds, or a count n for the seeds 0 to n - 1.
Seeds = Annotated[
    list[NonNegativeInt],
    Field(min_length=1),
    BeforeValidator(_expand_seed_count),
    AfterValidator(_sort_distinct_seeds),
]
Selection = Annotated[list[str], BeforeValidator(_split_names)]
ModelOverrides = dict[str, dict[str, Any] | None]


class SuiteParams(Settings):
    seeds: Seeds | None = None
    """A list of seeds, or a count n for the seeds 0 to n - 1. Defaults to each study's."""


class Params(Settings):
    suite: str = "demo"
    """The data to run on: `demo`, `public`, `paper`, or `own` for the files under `data`."""
    studies: Selection | None = None
    """The studies that run if no target is named, as in `[pmn, dkn]`. Defaults to all."""
    tables: Selection | None = None
    """The tables and figures to build, each as `STUDY/TABLE` or `TABLE`. Defaults to all."""
    cores: PositiveInt | None = None
    """The maximum number of local cores. It also limits `dvc repro` and `snakemake --cores`."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """The device of torch models. `auto` uses a GPU if the data is large enough to gain."""
    threads: PositiveInt = 1
    """Threads per training job. A change retrains, because it changes the arithmetic."""
    gpu_jobs: PositiveInt = 4
    """The number of concurrent training jobs per GPU."""
    trials: PositiveInt | None = None
    """Trials per model in `snakemake tune`. Defaults to the study's."""
    tune_datasets: list[str] | None = None
    """The data sets that `snakemake tune` searches on. Defaults to all."""
    data: dict[Name, CustomData] = {}
    """Custom data sets by name, as in `{shop: {file: ratings.csv}}`."""
    suites: dict[str, SuiteParams | None] = {}
    """Settings by suite, as in `{public: {seeds: 5}}`."""
    models: ModelOverrides = {}
    """Settings by model. They override a study's and the tuned values, but not a row's."""


def check_overrides(models: Mapping[str, dict[str, Any] | None], location: str) -> None:
    """Validate each model's settings. Error messages start with `location`."""
    for model, values in models.items():
        settings_class = get_settings_class(model, location)
        if values and replaces_bundled(model):
            # The shipped placeholders name the bundled model's settings.
            values = {name: value for name, value in values.items() if value is not None}
        validate_settings(
            settings_class, drop_placeholders(settings_class, values or {}), f"{location}.{model}"
        )


def drop_placeholders(settings_class: type[Settings], values: dict[str, Any]) -> dict[str, Any]:
    """Remove null values, except under unknown keys, which validation must still reject."""
    return {
        name: value
        for name, value in values.items()
        if value is not None or name not in settings_class.model_fields
    }
