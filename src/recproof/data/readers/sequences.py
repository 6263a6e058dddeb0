"""A user on each line, then that user's items from the oldest, as S3-Rec's files have them.

`items` is one JSON object, from each item to a list of its attributes.
"""

import re
from pathlib import Path

import pyarrow as pa

from recproof.core.errors import RecproofError
from recproof.data.io.json_lines import parse_json
from recproof.data.io.lines import CELL_SEPARATOR, open_raw, parse_file
from recproof.data.io.tables import Review, Tables, build_review_table, collect_items
from recproof.data.io.values import parse_id, parse_tags
from recproof.data.schema import ORDER

_HEADER = re.compile(r"user([ _-]?id)?", re.IGNORECASE)


def read_dataset(sequences: Path, items: Path | None = None) -> Tables:
    users: set[str] = set()

    def parse_line(line: str) -> list[str] | None:
        cells = list(filter(None, re.split(CELL_SEPARATOR, line)))
        if cells and (line[0] in ",;" or re.search(r'["\[\]]', line)):
            raise ValueError("expected a user and then items, without quotation marks or brackets")
        if not users and cells and _HEADER.fullmatch(cells[0]):
            return None
        if cells and cells[0] in users:
            raise ValueError(
                f"the user {cells[0]} has a second line. If each line is one event, the format "
                "is `events`."
            )
        users.update(cells[:1])
        return cells or None

    lines = parse_file(sequences, parse_line)
    table = build_review_table(
        Review(user, item, None, None, "") for user, *values in lines for item in values
    )
    order = pa.array(range(len(table)), pa.int64())
    return Tables(table.append_column(ORDER, order), items and _read_attributes(items))


def _read_attributes(path: Path) -> pa.Table:
    with open_raw(path) as file:
        try:
            attributes_by_item = parse_json(file.read().decode("utf-8-sig"))
        except ValueError as error:
            raise RecproofError(f"{path}: not valid JSON in UTF-8 ({error})") from None
    if not isinstance(attributes_by_item, dict) or not all(
        isinstance(values, list) for values in attributes_by_item.values()
    ):
        raise RecproofError(f"{path}: expected one object, with a list of attributes for each item")
    rows = (
        (parse_id(item), None, parse_tags(map(str, values)))
        for item, values in attributes_by_item.items()
    )
    return collect_items(path, rows, ["attributes"])
