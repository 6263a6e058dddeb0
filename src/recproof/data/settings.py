"""Settings that declare, generate and clean a data set."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from recproof.core.catalogue import check_name
from recproof.core.settings import Name, Settings

READERS = "recproof.data.readers"
GENERATORS = "recproof.data.synthetic"

Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
FileName = Annotated[str, Field(pattern=r"^[^/\\{}.][^/\\{}]*$")]
Column = Literal["rating", "text", "time", "label", "order"]


class RawFile(Settings):
    name: FileName
    url: str | None = None
    # A release such as `name==1.0`, whose wheel is the file. pip downloads it and installs nothing.
    pypi: Annotated[str, Field(pattern=r"^\w[\w.-]*==\w[\w.]*$")] | None = None
    sha256: Sha256 | None = None
    # Other files that give the same cleaned table.
    substitutes: tuple[FileName, ...] = ()

    @property
    def can_be_downloaded(self) -> bool:
        return bool(self.url or self.pypi)


class Generator(Settings):
    name: str
    users: PositiveInt = 300
    items: PositiveInt = 120
    rows: PositiveInt = 3000
    seed: NonNegativeInt = 0
    # The sizes of the planted effects, in stars, for the generators that have them.
    context_effect: float = 1.0
    taste_effect: float = 1.0
    # For news: articles per impression, and a multiplier of every click probability.
    shown: PositiveInt = 6
    click_scale: float = Field(1.0, gt=0, le=1)

    @field_validator("name")
    @classmethod
    def _check_name_exists(cls, name: str) -> str:
        return check_name("generator", name, GENERATORS)


class Cleaning(Settings):
    """All inputs of the cleaned table other than the raw files."""

    format: str
    options: dict[str, Any] = {}
    columns: tuple[Column, ...] = ("rating", "text", "time")
    # Context column names. `month` and `weekday` are derived from the time if the data lacks them.
    contexts: tuple[Name, ...] = ()
    # The items' columns that models may read.
    attributes: tuple[Name, ...] = ()
    # Side information in the files: the items' titles, a graph, or its entities' vectors.
    knowledge: tuple[Literal["titles", "triples", "vectors"], ...] = ()
    # Whether rows without a rating are retained as history events.
    keep_unrated: bool = False
    # Whether a user's rows with the same item at different times are all retained.
    keep_repeats: bool = False
    # Whether rows without a time are dropped if other rows have one.
    timed_only: bool = False
    # Whether rows get basket ids, which keep one user's rows with one timestamp together.
    baskets: bool = False
    # The fields of `LabelRule`.
    rating_threshold: FiniteFloat | None = None
    global_mean_fallback: bool = False
    # `clicks` drops the rows with label 0. Both `clicks` and `ignore` drop the label column.
    labels: Literal["keep", "clicks", "ignore"] = "keep"
    # A shorter text is a copy only if it has a time, and its rating and time are equal too.
    min_repeated_text: PositiveInt = 1
    least_rating: float | None = None
    # A context's value with fewer rows becomes UNK.
    min_context_rows: PositiveInt = 100
    # Regular expression for placeholder texts. The default is a fragment of TripAdvisor's markup.
    stubs: Annotated[str, Field(min_length=1)] = r"showReview\("
    # An ISO 639 code. Texts in other languages are dropped.
    language: str | None = None
    core: PositiveInt = 1
    # Overrides `core` for users.
    user_core: PositiveInt | None = None
    table_sha256: Sha256 | None = None

    @field_validator("format")
    @classmethod
    def _check_name_exists(cls, name: str) -> str:
        return check_name("format", name, READERS)

    @property
    def provides(self) -> set[str]:
        return {
            *self.columns,
            *self.knowledge,
            *["label"] * ("rating" in self.columns),
            *["order"] * ("time" in self.columns),
            *["context"] * bool(self.contexts),
            *["attributes"] * bool(self.attributes),
        }


class Dataset(Cleaning):
    files: dict[str, RawFile] = {}
    # A site's description. Its crawl is used where `files` are missing.
    crawl: Path | None = None
    generator: Generator | None = None
    # The directory of an imported custom data set, and the reason for each unmet requirement.
    imported: Path | None = None
    refused: dict[str, str] = {}
    items: NonNegativeInt = 0
    credit: str = ""
    # Where to get the files that have no URL.
    manual: str = ""
    # Tables show the data sets of a group as one mean.
    group: str | None = None
    # Roughly how many rows the raw files hold. It only sizes the jobs' memory.
    rows: PositiveInt = 100_000

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if not (self.files or self.crawl or self.imported):
            raise ValueError("give `files`, or the description of a site to `crawl`")
        return self


class GenerateSettings(Settings):
    generator: Generator
    format: str
    files: dict[str, str]
