"""The settings that declare a user's data, in `params.yaml` or on the command line."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PositiveInt, field_validator

from recproof.core.catalogue import check_name
from recproof.core.settings import Settings
from recproof.data.settings import READERS

MAX_EVENT_WEIGHT = 1e6
# File name patterns that imply a named format.
_FORMAT_PATTERNS = {
    "movielens": ("u.data*", "u[1-5ab].base", "ratings.dat*", "ml-*.zip"),
    "recbole": ("*.inter", "*.inter.*"),
    "mind": ("behaviors.tsv", "MIND*.zip"),
    "bing": ("raw_train.txt",),
    "lara": ("LARA*.tar*",),
    "beer": ("ratebeer.json*", "beeradvocate.json*"),
    "crawl": ("crawl.jsonl.gz",),
}


def _split_list(values: Any) -> Any:
    if isinstance(values, dict):
        return [f"{name}={value}" for name, value in values.items()]
    if isinstance(values, str):
        return [value.strip() for value in values.split(",")]
    return [values] if isinstance(values, int | float) else values


def _split_ratings(values: Any) -> Any:
    return [] if isinstance(values, str) and values.lower() == "none" else _split_list(values)


def _parse_event_weights(entries: tuple[str, ...]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for entry in entries:
        name, has_weight, text = (part.strip() for part in entry.lower().partition("="))
        try:
            weight = float(text) if has_weight else 1.0
        except ValueError:
            weight = math.nan
        if not 1 / MAX_EVENT_WEIGHT <= weight <= MAX_EVENT_WEIGHT:
            raise ValueError(
                f"{entry!r}: expected a weight from {1 / MAX_EVENT_WEIGHT:g} to "
                f"{MAX_EVENT_WEIGHT:g}, as in purchase=5,view=1. Omit a type to drop its rows"
            )
        if weights.setdefault(name, weight) != weight:
            raise ValueError(f"the event type {name!r} has two different weights")
    return weights


Names = Annotated[tuple[str, ...], BeforeValidator(_split_list)]
Ratings = Annotated[tuple[float, ...], BeforeValidator(_split_ratings)]


class Layout(Settings):
    """Column names and parsing options. The column name `none` disables a role."""

    user: str | None = None
    item: str | None = None
    rating: str | None = None
    label: str | None = None
    time: str | None = None
    text: str | None = None
    # The column of counts or quantities, which weight the events of list models.
    weight: str | None = None
    context: Names = ()
    # The column of event types, and `all` or the types to keep, each as `type` or `type=weight`.
    event: str | None = None
    events: Names | None = None
    # Options of the item file.
    item_key: str | None = None
    item_match: Literal["exact", "loose"] | None = None
    item_sheet: str | None = None
    title: str | None = None
    attributes: Names | None = None
    # The columns' names, for a file that has no header.
    header: Names = ()
    # Each user's rows are listed from the oldest.
    in_order: bool = False
    # Placeholder values for a missing rating.
    unrated: Ratings | None = None
    # Ratings at or above it are clicks, or relevant items.
    rating_threshold: float | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    time_unit: Literal["seconds", "excel"] | None = None
    # Whether the ids `1` and `1.0` are two (`text`) or one (`numeric`).
    ids: Literal["text", "numeric"] | None = None
    # Which of a user's differing ratings of one item to keep.
    repeats: Literal["last"] | None = None
    # Whether a quoted cell can span lines.
    multiline: bool | None = None
    skip_bad_rows: bool = False
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    # A spreadsheet's sheet, a zip archive's member or a JSON object's key.
    sheet: str | None = None
    core: PositiveInt = 1
    # The columns of a headerless file of triples, such as head,tail,relation.
    triple_order: Names = ()

    @field_validator("events")
    @classmethod
    def _check_event_types(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        weights = _parse_event_weights(names or ())
        if "all" in weights and any("=" in name for name in names or ()):
            raise ValueError("`all` takes no weights. Name each type, as in purchase=5,view=1")
        return names

    @property
    def event_weights(self) -> dict[str, float]:
        """The weight of each lower-case type in `events`. Empty if all types are kept."""
        return {} if self.events == ("all",) else _parse_event_weights(self.events or ())

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"unknown encoding '{name}'") from None
        return name


class CustomData(Layout):
    file: Path
    validation: Path | None = None
    test: Path | None = None
    items: Path | None = None
    triples: Path | None = None
    # Entities' names, to find them in the titles.
    names: Path | None = None
    # A named format, with its further files and its options.
    format: str | None = None
    files: dict[str, Path] = {}
    options: dict[str, Any] = {}

    @field_validator("format")
    @classmethod
    def _check_format(cls, name: str | None) -> str | None:
        return name if name in (None, "table") else check_name("format", str(name), READERS)

    @property
    def read_as(self) -> str:
        matches = (
            name
            for name, patterns in _FORMAT_PATTERNS.items()
            if any(map(self.file.match, patterns))
        )
        return self.format or next(matches, "table")

    def strip_directories(self) -> "CustomData":
        """Return a copy with only file names, which is independent of their location."""
        names = {role: Path(path.name) for role, path in self.get_paths().items()}
        files = {role: names.pop(role) for role in self.files}
        return self.model_copy(update={**names, "files": files, "format": self.read_as})

    def get_paths(self) -> dict[str, Path]:
        roles = ("file", "validation", "test", "items", "triples", "names")
        paths = {role: getattr(self, role) for role in roles} | self.files
        return {role: path.expanduser() for role, path in paths.items() if path}
