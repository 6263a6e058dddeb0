"""The settings of each type of table and figure in a study."""

from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BeforeValidator, Field, PositiveInt, field_validator

from recproof.core.errors import format_unknown_name
from recproof.core.settings import Settings
from recproof.evaluation.settings import COLD_START_SLICES, DAYS

# The numerator and the denominator of each statistic.
STATISTICS = {
    "Users": ("users", None),
    "Items": ("items", None),
    "Ratings": ("ratings", None),
    "Events": ("rows", None),
    "Words": ("words", None),
    "Ratings per user": ("ratings", "users"),
    "Ratings per item": ("ratings", "items"),
    "Events per user": ("rows", "users"),
    "Events per item": ("rows", "items"),
    "Words per review": ("words", "rows"),
}

# Outputs that show values from the data: a user's history, titles, review words or context values.
_RAW_VALUE_OUTPUTS = {
    "attention_example",
    "case_study",
    "context_values",
    "heat_maps",
    "nearest_words",
}

Candidates = Literal["paper", "uniform", "full"]


class Output(Settings):
    """Rendered by the module `recproof.reporting.outputs.<kind>`."""

    has_figure: ClassVar[bool] = False

    kind: str
    """The type of table or figure, from the list below."""
    title: str
    """The caption."""
    note: str = ""
    """A sentence under the table."""
    rows: list[str] = []
    """Labels from the study's `rows`. Only rows that an output lists are trained."""
    metrics: list[str] = []
    """Metrics of the study's task."""
    protocol: str = "paper"
    """A name from the study's `protocols`."""
    datasets: list[str] | None = None
    """A subset of the suite's data sets. Defaults to all of them."""
    max_seeds: PositiveInt | None = None
    """Uses only this many of the study's seeds."""
    models: dict[str, dict[str, Any]] = {}
    """Settings by model, for this output only. They override a row's."""
    published: dict[str, dict[str | int | float, int | float]] = {}
    """The paper's values, as `{column heading: {row label: value}}`."""

    def get_points(self) -> dict[Any, dict[str, Any]]:
        """Return the setting overrides of each sweep point, by its value."""
        return {None: {}}

    def get_slices(self) -> list[str]:
        return ["all"]

    @property
    def shows_raw_values(self) -> bool:
        return self.kind in _RAW_VALUE_OUTPUTS


class Statistics(Output):
    kind: Literal["statistics"]
    lines: list[str] = [line for line in STATISTICS if not line.startswith("Events")]

    @field_validator("lines")
    @classmethod
    def _check_lines(cls, lines: list[str]) -> list[str]:
        for line in lines:
            if line not in STATISTICS:
                raise ValueError(format_unknown_name("line", line, STATISTICS))
        return lines


class Comparison(Output):
    kind: Literal["comparison"]
    rows: list[str] = Field(min_length=1)
    metrics: list[str] = Field(min_length=1)


class Sweep(Output):
    """One row's validation score against one of its settings."""

    has_figure = True

    kind: Literal["sweep"]
    rows: list[str] = Field(min_length=1, max_length=1)
    metrics: list[str] = Field(min_length=1, max_length=1)
    setting: str
    values: list[int | float] = Field(min_length=1)
    axis: str
    log_axis: bool = False

    def get_points(self) -> dict[Any, dict[str, Any]]:
        return {value: {self.setting: value} for value in self.values}


class ScoreSweep(Sweep):
    """Some rows' test score against one of their settings. A ranking names its `candidates`."""

    kind: Literal["score_sweep"]  # type: ignore[assignment]
    rows: list[str] = Field(min_length=1)
    candidates: list[Candidates] = []
    slice: str = "all"

    def get_slices(self) -> list[str]:
        return [self.slice]


class Ranking(Output):
    """Test scores by protocol and slice, with a block of lines for each data set."""

    kind: Literal["ranking"]
    rows: list[str] = Field(min_length=1)
    metrics: list[str] = Field(min_length=1)
    candidates: list[Candidates] = Field(min_length=1)
    targets: list[str] = ["head", "tail", "all"]
    # If set, the table shows only the gain of each key's row over its value's row.
    gains: dict[str, str] = {}

    def get_slices(self) -> list[str]:
        return self.targets


class Published(Output):
    """A table of published values only."""

    kind: Literal["published"]


class LongTail(Output):
    has_figure = True

    kind: Literal["long_tail"]


class ColdStart(Output):
    """The first row's gain over each other row, by how many training rows a user or item has."""

    has_figure = True

    kind: Literal["cold_start"]
    rows: list[str] = Field(min_length=2)
    metrics: list[str] = Field(min_length=1, max_length=1)

    def get_slices(self) -> list[str]:
        return ["all", *COLD_START_SLICES]


class ContextValues(Output):
    kind: Literal["context_values"]


class TrainingTime(Output):
    """Each row's training time, as a multiple of the first row's."""

    kind: Literal["training_time"]
    rows: list[str] = Field(min_length=1)


class SingleRowTable(Output):
    """A table of one row's attention weights or embeddings."""

    kind: Literal["attention", "attention_example", "nearest_words"]
    rows: list[str] = Field(min_length=1, max_length=1)


class SingleRowFigure(Output):
    """A figure of the attention weights or the inputs of one row's first run."""

    has_figure = True

    kind: Literal["case_study", "knowledge"]
    rows: list[str] = Field(min_length=1, max_length=1)


class HeatMaps(Output):
    has_figure = True

    kind: Literal["heat_maps"]
    rows: list[str] = Field(min_length=1)


class ByDay(Output):
    has_figure = True

    kind: Literal["by_day"]
    rows: list[str] = Field(min_length=1)
    metrics: list[str] = Field(min_length=1, max_length=1)

    def get_slices(self) -> list[str]:
        return list(DAYS)


class GraphScores(Output):
    kind: Literal["graph_scores"]
    rows: list[str] = Field(min_length=1)


class Training(Output):
    """Another output's rows: their learning curves, or their scores against their training time."""

    has_figure = True
    kind: Literal["curves", "cost"]
    of: str


class Verdicts(Output):
    kind: Literal["verdicts"]


_OutputUnion = (
    Statistics
    | Comparison
    | Sweep
    | ScoreSweep
    | Ranking
    | Published
    | LongTail
    | ColdStart
    | ContextValues
    | TrainingTime
    | SingleRowTable
    | SingleRowFigure
    | HeatMaps
    | ByDay
    | GraphScores
    | Training
    | Verdicts
)
OUTPUT_CLASSES: dict[str, type[Output]] = {
    name: output_class
    for output_class in get_args(_OutputUnion)
    for name in get_args(output_class.model_fields["kind"].annotation)
}


def _check_output_type(values: Any) -> Any:
    if isinstance(values, dict):
        if "kind" not in values:
            raise ValueError(f"`kind` is required. Known: {', '.join(sorted(OUTPUT_CLASSES))}.")
        if (name := str(values["kind"])) not in OUTPUT_CLASSES:
            raise ValueError(format_unknown_name("kind", name, OUTPUT_CLASSES))
    return values


AnyOutput = Annotated[
    _OutputUnion, Field(discriminator="kind"), BeforeValidator(_check_output_type)
]
