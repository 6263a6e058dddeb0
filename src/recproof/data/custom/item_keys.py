"""Joins the item file to the rows: which column has the ids, and how they are spelled."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.data.custom.cells import Cells
from recproof.data.custom.columns import choose_columns, find_column
from recproof.data.custom.identifiers import find_id_indices, normalize_loosely
from recproof.data.custom.settings import Layout


def find_key_columns(column_names: Sequence[str], layout: Layout, item_column: str) -> list[int]:
    """Return the indices of the columns that could hold the ids, from the most likely."""
    if layout.item_key is not None:
        return find_column(column_names, "item", layout.item_key)
    indices = [i for name in (item_column, "id") for i in find_column(column_names, "item", name)]
    usual_indices = find_column(column_names, "item")
    title_indices = find_column(column_names, "title") if indices else []
    return list(dict.fromkeys([*indices, *(i for i in usual_indices if i not in title_indices)]))


def require_key_columns(
    column_names: Sequence[str], layout: Layout, item_column: str, file: str
) -> list[int]:
    if layout.item_key is not None:
        return [
            *choose_columns(
                column_names, {"item-key": layout.item_key}, ["item-key"], file
            ).values()
        ]
    if indices := find_key_columns(column_names, layout, item_column):
        return indices
    listed_names = ", ".join(map(repr, column_names[:20]))[:400]
    raise RecproofError(
        f"{file}: found no item column among {listed_names}. Name it with --item-key."
    )


def choose_key_role(cells: Cells, roles: list[str], row_ids: pa.Array, item_column: str) -> str:
    """Return the role, among `roles`, whose column matches the most of `row_ids`."""
    loose_ids = normalize_loosely(row_ids)
    match_counts = [
        pc.sum(pc.is_in(loose_ids, normalize_loosely(cells.table[role])), min_count=0).as_py()
        for role in roles
    ]
    best_role, *tied_roles = (
        role for role, count in zip(roles, match_counts, strict=True) if count == max(match_counts)
    )
    has_same_name = find_column([cells.column_names[best_role]], "item", item_column)
    for role in tied_roles if max(match_counts) and not has_same_name else ():
        if not cells.table[role].equals(cells.table[best_role]):
            names = f"{cells.column_names[best_role]!r} and {cells.column_names[role]!r}"
            raise RecproofError(
                f"{cells.file}: the columns {names} could each be the item. "
                "Name one with --item-key."
            )
    return best_role


def match_item_ids(cells: Cells, role: str, row_ids: pa.Array, layout: Layout) -> pa.ChunkedArray:
    """Return the column's ids as the rows spell them. An empty id is null."""
    ids = cells.parse_ids(role, "text")
    matched_ids = row_ids.take(find_id_indices(ids, row_ids))
    if layout.item_match == "exact":
        return pc.coalesce(matched_ids, ids)
    undescribed_ids = row_ids.filter(pc.invert(pc.is_in(row_ids, matched_ids)))
    indices = pc.index_in(normalize_loosely(ids), normalize_loosely(undescribed_ids))
    loose_ids = pc.if_else(matched_ids.is_null(), undescribed_ids.take(indices), None)
    if layout.item_match is None and (loose_count := pc.count_distinct(loose_ids).as_py()):
        row = int(np.asarray(loose_ids.is_valid()).argmax())
        cells.reject_row(
            role,
            row,
            f"is spelled {loose_ids[row].as_py()!r} in the rows. The file describes "
            f"{len(row_ids) - len(undescribed_ids):,} of {len(row_ids):,} items, and "
            f"{loose_count:,} more if leading zeros and letter case are ignored. Give "
            "--item-match loose to ignore them, or --item-match exact.",
        )
    return pc.coalesce(matched_ids, loose_ids, ids)


def measure_coverage(items: pa.Table, row_ids: pa.Array, file: object) -> Metadata:
    """Count the rows' items that `items` describes. Refuse a file that describes none."""
    described_count = pc.sum(pc.is_in(row_ids, items["item"]), min_count=0).as_py()
    if not described_count:
        examples = (", ".join(map(repr, ids[:2].to_pylist())) for ids in (items["item"], row_ids))
        raise RecproofError(
            "{}: it describes no item that has rows. It has ids such as {}, and the rows have {}. "
            "--item-key names its id column.".format(file, *examples)
        )
    return {"described": described_count, "total": len(row_ids)}
