"""Infers whether a headerless file of triples has its relations in column 2 or column 3."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.graphs import TRIPLE_COLUMNS

OPENKE_ORDER = ("head", "tail", "relation")
# A column with this many times the other's distinct values is taken for the tails.
_DECISIVE_RATIO = 4


def infer_triple_order(table: pa.Table, has_count_line: bool, path: Path) -> Sequence[str]:
    """Return the role of each column of `table`, or raise if the evidence is inconclusive."""
    heads, second, third = (pc.unique(column) for column in table.columns)
    if all(map(_is_integer, (heads, second, third))):
        # Entities and relations are numbered separately, so overlap with the heads proves nothing.
        suggests_openke = has_count_line or (_is_range(third) and not _is_range(second))
        if len(third) >= _DECISIVE_RATIO * len(second):
            return TRIPLE_COLUMNS
        if suggests_openke and len(second) > len(third):
            return OPENKE_ORDER
    else:
        second_has_heads, third_has_heads = (
            not _is_integer(values) and pc.any(pc.is_in(values, heads)).as_py()
            for values in (second, third)
        )
        suggests_openke = second_has_heads and not third_has_heads
        if third_has_heads and not second_has_heads and len(second) < 2 * len(third):
            return TRIPLE_COLUMNS
        if suggests_openke and len(second) > len(third):
            return OPENKE_ORDER
        if len(third) >= _DECISIVE_RATIO * len(second):
            return TRIPLE_COLUMNS
    if not suggests_openke and len(second) <= len(third):
        return TRIPLE_COLUMNS
    raise RecproofError(
        f"{path}: which column has the relations? Column 2 has {len(second):,} distinct values, "
        f"such as {second[0].as_py()!r}, and column 3 has {len(third):,}, such as "
        f"{third[0].as_py()!r}. Give --triple-order {','.join(TRIPLE_COLUMNS)} or "
        f"--triple-order {','.join(OPENKE_ORDER)}, or add that as a header line."
    )


def _is_integer(values: pa.Array) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(values)).as_py())


def _is_range(values: pa.Array) -> bool:
    """Return whether the distinct `values` are the integers from 0, without gaps."""
    return set(values.to_pylist()) == set(map(str, range(len(values))))
