"""Reviews stored as one JSON object a line."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic_core import from_json

from recproof.data.io.lines import parse_file
from recproof.data.io.tables import build_review_table
from recproof.data.io.values import parse_id, parse_stars, parse_text


@dataclass(frozen=True)
class ReviewKeys:
    user: str
    item: str
    rating: str
    time: str
    text: str


def parse_json(text: str, allow_inf_nan: bool = False) -> Any:
    """Parse JSON, about three times as fast as `json.loads`. Raise ValueError if it is invalid."""
    return from_json(text, allow_inf_nan=allow_inf_nan)


def parse_json_object(line: str, allow_inf_nan: bool = False) -> dict[str, Any]:
    try:
        record = parse_json(line.rstrip(), allow_inf_nan)
    except ValueError as error:
        # The caller reports the line number in the file.
        reason, _, column = str(error).rpartition(" at line 1 column ")
        raise ValueError(f"not valid JSON at column {column} ({reason})") from None
    if not isinstance(record, dict):
        raise ValueError("expected one JSON object on each line")
    return record


def read_json_reviews(
    path: Path, keys: ReviewKeys, parse_time: Callable[[Any], float | None]
) -> pa.Table:
    keys_by_lowercase = {key.lower(): key for key in vars(keys).values()}
    expected_keys = set(keys_by_lowercase.values())

    def parse_line(line: str) -> tuple[Any, ...]:
        record = parse_json_object(line)
        if not expected_keys <= record.keys():
            record = {
                keys_by_lowercase.get(key.strip().lower(), key): value
                for key, value in record.items()
            }
            for key in (keys.user, keys.item, keys.rating):
                if key not in record:
                    raise ValueError(f"no '{key}' among its keys ({', '.join(record)})")
        # The fields of `Review`. A plain tuple is much faster to create.
        return (
            parse_id(record[keys.user]),
            parse_id(record[keys.item]),
            parse_stars(record[keys.rating]),
            parse_time(record.get(keys.time)),
            parse_text(record.get(keys.text)),
        )

    return build_review_table(parse_file(path, parse_line))
