"""Amazon's ratings-only CSV files."""

import re
from pathlib import Path

from recproof.core.errors import RecproofError
from recproof.data.io.lines import CELL_SEPARATOR, parse_file
from recproof.data.io.ratings_table import read_ratings
from recproof.data.io.tables import Review, Tables, build_review_table
from recproof.data.io.values import parse_epoch, parse_id, parse_stars

COLUMNS_2023 = [("userid",), ("parentasin",), ("rating",), ("timestamp",)]


def read_dataset(ratings: Path, edition: int) -> Tables:
    """`edition` has no default: 2014 and 2018 have no header, and 2018 puts the item first."""
    if edition == 2023:
        return Tables(read_ratings(ratings, None, COLUMNS_2023, parse_stars))
    if edition not in (2014, 2018):
        raise RecproofError(f"{ratings}: the `edition` is 2014, 2018 or 2023, not {edition!r}")

    def parse_line(line: str) -> Review | None:
        cells = re.split(CELL_SEPARATOR, line)
        if not any(cells):
            return None
        if len(cells) != 4:
            raise ValueError(
                f"{len(cells)} values, where two ids, a rating and a time are expected"
            )
        user, item = cells[:2] if edition == 2014 else cells[1::-1]
        return Review(
            parse_id(user), parse_id(item), parse_stars(cells[2]), parse_epoch(cells[3]), ""
        )

    return Tables(build_review_table(parse_file(ratings, parse_line)))
