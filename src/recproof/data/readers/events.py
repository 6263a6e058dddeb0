"""`user item time` on each line."""

import re
from pathlib import Path

from recproof.data.io.lines import CELL_SEPARATOR, parse_file
from recproof.data.io.tables import Review, Tables, build_review_table
from recproof.data.io.values import parse_epoch, parse_id

_HEADER = re.compile(r"user.*item.*time[a-z]*\W*", re.IGNORECASE)


def read_dataset(events: Path) -> Tables:
    return Tables(build_review_table(parse_file(events, _parse_line)))


def _parse_line(line: str) -> Review | None:
    cells = list(filter(None, re.split(CELL_SEPARATOR, line)))
    if not cells or (line[0] in "uU" and _HEADER.fullmatch(line)):
        return None
    if len(cells) != 3:
        raise ValueError(f"{len(cells)} values, where a user, an item and a time are expected")
    return Review(parse_id(cells[0]), parse_id(cells[1]), None, parse_epoch(cells[2]), "")
