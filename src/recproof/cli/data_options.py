"""The options of `CustomData`, shared by all commands that read a user's files."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from recproof.cli.printing import parse_pairs

_STRING_OPTIONS = {
    **{role: f"The {role} column." for role in ("user", "item")},
    "rating": "The rating column, or `none`.",
    "label": "The column of 0/1 clicks, or `none`.",
    "time": "The time column, or `none`.",
    "text": "The column of review texts, or `none`.",
    "weight": "The column of counts or quantities, which weight the rows for list models.",
    "context": "Columns such as a,b. `month` and `weekday` can come from the time.",
    "event": "The column of event types, or `none`.",
    "events": "The event types to keep, such as purchase,view or purchase=5,view=1, or `all`.",
    "items": "A file that describes the items.",
    "item_key": "The item file's id column.",
    "item_match": "exact, or loose: the item file's ids may differ in leading zeros and case.",
    "item_sheet": "As --sheet, for the item file.",
    "title": "The item file's title column.",
    "attributes": "The item file's columns that models may read. Numeric ones must be named.",
    "triples": "A graph: N-Triples, or a head, a relation and a tail on each line.",
    "triple_order": "The graph's columns, such as head,tail,relation, where they are ambiguous.",
    "names": "A file of entities' names, to find them in titles, or entity2id.txt.",
    "validation": "A file of validation rows.",
    "test": "A file of test rows. FILE then holds the training rows.",
    "header": "The columns' names, such as user,item,rating, if the file has none.",
    "unrated": "The ratings that stand for no rating, or `none`.",
    "rating_threshold": "Ratings at or above this value are clicks, or relevant items.",
    "dates": "dmy, mdy or ymd, where the dates are ambiguous.",
    "time_unit": "seconds or excel (day numbers), where numeric times are ambiguous.",
    "ids": "text or numeric: whether 1 and 1.0 are two ids or one.",
    "repeats": "last: keep the last of a user's ratings of one item.",
    "multiline": "yes or no: whether a quoted cell can span lines.",
    "decimal": "The decimal mark, where the numbers are ambiguous.",
    "encoding": "Such as cp1252 or utf-16, if it is not UTF-8.",
    "sheet": "The sheet, zip member or JSON key that holds the rows.",
    "core": "Keep the users and items that have this many rows.",
    "format": "A named format, such as movielens, or `table`.",
}
_FLAGS = {
    "in_order": "Rows are listed from the oldest.",
    "skip_bad_rows": "Drop and count the rows that cannot be read.",
}


def _create_option(name: str, help_text: str) -> Any:
    return Option(f"--{name.replace('_', '-')}", help=help_text)


_OPTIONS: dict[str, Any] = {
    **{
        name: Annotated[str | None, _create_option(name, text)]
        for name, text in _STRING_OPTIONS.items()
    },
    **{name: Annotated[bool, _create_option(name, text)] for name, text in _FLAGS.items()},
    "files": Annotated[list[str] | None, Option("--file", help="A format's file, as ROLE=PATH.")],
    "options": Annotated[list[str] | None, Option("--option", help="Its option, as NAME=VALUE.")],
}
_FILE = Annotated[
    Path, Argument(help="CSV, TSV, JSON lines, Parquet or xlsx, optionally compressed.")
]


def _parse_data_options(values: dict[str, Any]) -> Any:
    from recproof.core.settings import validate_settings
    from recproof.core.yaml_files import parse_yaml
    from recproof.data.custom.settings import CustomData

    values = {name: value for name, value in values.items() if value not in (None, False)}
    values["files"] = parse_pairs("--file", values.get("files"))
    options = parse_pairs("--option", values.get("options"))
    values["options"] = {
        name: parse_yaml(text.encode(), "--option") for name, text in options.items()
    }
    return validate_settings(CustomData, values, "options")


def add_data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add FILE and the data options to `command`, whose first parameter is a `CustomData`."""

    @functools.wraps(command)
    def run_command(file: Path, **values: Any) -> None:
        option_values = {name: values.pop(name) for name in _OPTIONS}
        command(_parse_data_options({"file": file, **option_values}), **values)

    keyword_only = inspect.Parameter.KEYWORD_ONLY
    _, *command_parameters = inspect.signature(command).parameters.values()
    parameters = [
        inspect.Parameter("file", keyword_only, annotation=_FILE),
        *(parameter.replace(kind=keyword_only) for parameter in command_parameters),
        *(
            inspect.Parameter(
                name, keyword_only, default=False if name in _FLAGS else None, annotation=a
            )
            for name, a in _OPTIONS.items()
        ),
    ]
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command
