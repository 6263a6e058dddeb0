"""A study file: a paper's rows, tables, protocol, published values and claims."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.core.settings import Name, Settings, validate_settings
from recproof.core.yaml_files import merge_mappings, read_yaml
from recproof.data.splitting.settings import Splitting
from recproof.planning.outputs import AnyOutput, Candidates, Comparison, Output, Ranking, Training
from recproof.planning.params import ModelOverrides, Seeds, check_overrides
from recproof.tasks import list_task_names
from recproof.tasks.registry import get_task_spec
from recproof.tasks.spec import TaskSpec

CUSTOM_SUITE = "own"


class Row(Settings):
    model: str = ""
    """A model's name, as `recproof models` lists it."""
    predictions: str = ""
    """Instead of `model`, a file of predictions. The path may hold `{dataset}` and `{seed}`."""
    settings: dict[str, Any] = {}
    """Model settings of this row, as in an ablation. They override `params.yaml`."""
    dataset: str | None = None
    """Restricts the row to one data set."""
    leakage: bool = False
    """Allows the model to read the review that it predicts. Every output marks such a row."""

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if bool(self.model) == bool(self.predictions):
            raise ValueError("set either `model` or `predictions`, as in {model: din}")
        return self

    def get_prediction_path(self, dataset: str, seed: int) -> Path | None:
        name = self.predictions.replace("{dataset}", dataset).replace("{seed}", str(seed))
        return Path(name).expanduser() if name else None


class Protocol(Splitting):
    # Whether test scores come from a second run, on the training and validation rows together.
    refit: bool = False

    @property
    def splitting(self) -> Splitting:
        return Splitting(**self.model_dump(exclude={"refit"}))


class Provenance(Settings):
    """The conditions under which a data set was tuned. A field that is None is not checked."""

    trials: PositiveInt
    # Digests of the raw files, and of the settings that decide which rows validate and test.
    data: str | None = None
    split: str | None = None
    # The seeds whose test rows were excluded from the validation rows.
    seeds: list[int] | None = None


class Tuned(Settings):
    """The settings that `snakemake tune` selected, by data set and row."""

    trials: PositiveInt
    datasets: dict[str, dict[str, dict[str, Any]]]
    provenance: dict[str, Provenance] = {}
    # Set by the planner: for each data set, the tunable rows that `datasets` lacks.
    untuned_rows: dict[str, list[str]] = {}

    def get_trial_count(self, dataset: str) -> int:
        return self.provenance[dataset].trials if dataset in self.provenance else self.trials

    def describe_budget(self, dataset: str) -> str:
        if dataset not in self.datasets:
            return "none"
        budget = f"{self.get_trial_count(dataset)} trials a model"
        untuned_rows = self.untuned_rows.get(dataset)
        return f"{budget}, but none for {', '.join(untuned_rows)}" if untuned_rows else budget


class Claim(Settings):
    text: str
    """The claim in words."""
    output: str
    """The output whose runs test the claim. Its `rows` must list `better` and `worse`."""
    better: str
    """The row that is claimed to be better."""
    worse: str | Annotated[list[str], Field(min_length=1)]
    """The row that it is compared with. Of a list, the row that is best on validation."""
    metric: str
    """The metric. `better` means lower for a loss such as `logloss`."""
    slice: str = "all"
    """The slice of the test rows."""
    more_than_on: str | None = None
    """A second slice. The claim is then that the gain on `slice` exceeds the gain on this one."""
    margin: NonNegativeFloat = 0.0
    """Makes it a non-inferiority claim: `better` is behind `worse` by less than this."""
    relative_margin: float = Field(0.0, ge=0, lt=1)
    """Instead of `margin`, the margin as a fraction of the mean test score of `worse`."""
    candidates: Candidates | Literal[""] = ""
    """The ranking protocol. Required in a ranking task, and invalid in the others."""

    @model_validator(mode="after")
    def _check_margins(self) -> Self:
        if self.margin and self.relative_margin:
            raise ValueError("set either `margin` or `relative_margin`")
        return self

    @property
    def worse_rows(self) -> list[str]:
        return [self.worse] if isinstance(self.worse, str) else self.worse


class Headline(Settings):
    text: str
    """The paper's main claim in words."""
    claims: list[Name] = Field(min_length=1)
    """The names of its parts. It holds only if each holds on each data set."""


class Study(Settings):
    """A study, merged with one suite's section."""

    title: str
    """The heading in the report."""
    paper: str
    """The citation."""
    task: str
    """The task of all rows."""
    method: list[str] = []
    """Sentences for the report's protocol section."""
    departures: list[str] = []
    """Sentences on how the study differs from the paper."""
    datasets: list[str]
    """Names from `workflow/datasets/`, or from `data` in `params.yaml`. Set it in each suite."""
    seeds: Seeds = [0, 1, 2]
    """A list of seeds, or a count. A verdict needs at least two."""
    protocols: dict[str, Protocol] = {"paper": Protocol()}
    """Split settings by name. Outputs use `paper`, which defaults to a random split."""
    language: str | None = None
    """An ISO 639 code. Drops texts in other languages. Your data takes only `suites.own`'s."""
    models: ModelOverrides = {}
    """Settings by model, for all of its rows. Tuned values and `params.yaml` override them."""
    dataset_models: dict[str, ModelOverrides] = {}
    """Settings by data set and model. They override `models`."""
    rows: dict[str, Row]
    """Rows by label."""
    outputs: dict[Name, AnyOutput]
    """Tables and figures by file name (lower-case letters, digits, `-` and `_`)."""
    claims: dict[Name, Claim] = {}
    """Claims by name (lower-case letters, digits, `-` and `_`)."""
    headlines: list[Headline] = []
    """The study's answer, from the most important."""
    tune: str | None = None
    """The output that is tuned, with the claims' rows. Defaults to the first with `metrics`."""
    trials: PositiveInt | None = None
    """Tuning trials per row. Defaults to the task's."""
    quick_search: bool = False
    """Each run searches its model's `quick_space` on validation, except settings with a value."""
    shared_split: bool = False
    """All seeds use the first seed's split, on which a deterministic model is trained once."""
    # The planner sets these two.
    tuned: Tuned | None = None
    omitted_outputs: list[str] = []

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        _check_names("task", "task", [self.task], list_task_names())
        _check_names("dataset_models", "data set", self.dataset_models, self.datasets)
        output_names = [*self.outputs, *self.omitted_outputs]
        _check_names("tune", "output", filter(None, [self.tune]), output_names)
        for name, output in self.outputs.items():
            self._check_output(f"outputs.{name}", output)
        for name, claim in self.claims.items():
            self._check_claim(f"claims.{name}", claim)
        for headline in self.headlines:
            _check_names("headlines", "claim", headline.claims, self.claims)
        return self

    def _check_output(self, location: str, output: Output) -> None:
        spec = self.task_spec
        _check_names(location, "row", output.rows, self.rows)
        _check_names(location, "metric", output.metrics, spec.metric_names + self.extra_metrics)
        if isinstance(output, Comparison | Ranking) and (
            isinstance(output, Ranking) != bool(spec.protocols)
        ):
            fix = "ranking` with `candidates: [full]" if spec.protocols else "comparison"
            raise ValueError(f"{location}: the {self.task} task needs `kind: {fix}`")
        _check_names(location, "slice", output.get_slices(), spec.slices)
        if isinstance(output, Training):
            _check_names(location, "output", [output.of], self.outputs)
        if isinstance(output, Ranking):
            _check_names(location, "row", [*output.gains, *output.gains.values()], output.rows)
            for row in output.gains.values():
                if self.rows[row].settings:
                    raise ValueError(
                        f"{location}: other rows build on '{row}', and would not inherit its "
                        "`settings`. Put them under `models`."
                    )
        _check_names(location, "protocol", [output.protocol], self.protocols)
        _check_names(location, "data set", output.datasets or [], self.datasets)

    def _check_claim(self, location: str, claim: Claim) -> None:
        spec, rows = self.task_spec, [claim.better, *claim.worse_rows]
        _check_names(location, "output", [claim.output], self.outputs)
        _check_names(location, "row", rows, self.rows)
        for row in rows:
            if row not in self.outputs[claim.output].rows:
                raise ValueError(f"{location}: add '{row}' to `outputs.{claim.output}.rows`")
        _check_names(location, "metric", [claim.metric], spec.metric_names + self.extra_metrics)
        if bool(claim.candidates) != bool(spec.protocols):
            fix = f"add `candidates`, one of {', '.join(spec.protocols)}"
            raise ValueError(f"{location}: {fix if spec.protocols else 'remove `candidates`'}")
        _check_names(location, "slice", [claim.slice, claim.more_than_on or "all"], spec.slices)

    @model_validator(mode="after")
    def _check_protocols(self) -> Self:
        for name, splitting in self.protocols.items():
            if self.quick_search and splitting.refit:
                raise ValueError(f"protocols.{name}: `refit` needs `quick_search: false`")
            if self.task_spec.uses_histories and (
                splitting.order == "random" or splitting.keep < 1
            ):
                raise ValueError(
                    f"protocols.{name}: the {self.task} task reads histories, so it needs a "
                    "split by time that keeps all training rows, "
                    "as in `protocols: {paper: {order: time}}`"
                )
            if self.task_spec.uses_negatives and not splitting.negatives:
                raise ValueError(
                    f"protocols.{name}: the {self.task} task needs `negatives`, "
                    "as in `{order: last, negatives: 99}`"
                )
        return self

    @property
    def task_spec(self) -> TaskSpec:
        return get_task_spec(self.task)

    @property
    def extra_metrics(self) -> tuple[str, ...]:
        names = [metric for output in self.outputs.values() for metric in output.metrics]
        names += [claim.metric for claim in self.claims.values()]
        return self.task_spec.select_extra_metrics(names)

    def get_datasets(self, output: str) -> list[str]:
        return self.outputs[output].datasets or self.datasets

    @property
    def tuned_table(self) -> str:
        return self.tune or next(name for name, output in self.outputs.items() if output.metrics)

    def list_tuned_rows(self, dataset: str) -> list[str]:
        """Return the rows of the tuned table, and those that a claim on `dataset` rests on."""
        claims = (c for c in self.claims.values() if dataset in self.get_datasets(c.output))
        claim_rows = [row for claim in claims for row in (claim.better, *claim.worse_rows)]
        return list(dict.fromkeys([*self.outputs[self.tuned_table].rows, *claim_rows]))

    @property
    def trial_count(self) -> int:
        return self.trials or self.task_spec.default_trial_count


def _check_names(
    location: str, noun: str, names: Iterable[str], known_names: Iterable[str]
) -> None:
    for name in names:
        if name not in known_names:
            raise ValueError(f"{location}: {format_unknown_name(noun, name, known_names)}")


def read_study(path: Path, custom_datasets: Sequence[str] = ()) -> dict[str, Study]:
    """Return the study of each suite in `path`. A suite's section overrides the top-level keys."""
    common_values = read_yaml(path)
    suites = common_values.pop("suites", None)
    if not isinstance(suites, dict) or not all(isinstance(v, dict) for v in suites.values()):
        raise RecproofError(
            f"{path}: `suites` must give each suite its settings, "
            "as in `suites: {demo: {datasets: [synthetic-films]}}`"
        )
    if custom_datasets:
        suites[CUSTOM_SUITE] = {"datasets": list(custom_datasets)} | suites.get(CUSTOM_SUITE, {})
    elif "datasets" not in common_values | suites.get(CUSTOM_SUITE, {}):
        suites.pop(CUSTOM_SUITE, None)
    # The top-level `language` describes the study's data sets, not the user's.
    custom_values = {key: value for key, value in common_values.items() if key != "language"}
    studies = {
        suite: validate_settings(
            Study,
            merge_mappings(custom_values if suite == CUSTOM_SUITE else common_values, values),
            str(path),
        )
        for suite, values in suites.items()
    }
    for study in studies.values():
        output_overrides: list[Any] = [output.models for output in study.outputs.values()]
        for models in (study.models, *study.dataset_models.values(), *output_overrides):
            check_overrides(models, f"{path}: models")
    return studies
