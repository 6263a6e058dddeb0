"""Asks before a user's repeated ratings of one item are reduced to one."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.custom.settings import CustomData, Layout
from recproof.data.schema import (
    CONTEXT,
    FRACTION,
    ORDER,
    PARTITION,
    encode_column,
    find_repeat_candidates,
)

EARLIER_REPEAT = "earlier row of the same user and item (--repeats last)"
# A column with more distinct values is an id or a measurement, and no context.
MAX_CONTEXT_VALUES = 100
# Fewer timed repeats are revised ratings. Cleaning keeps the newest, and counts the others.
MIN_TIMED_REPEAT_FRACTION = 0.01


def drop_repeats(
    table: pa.Table,
    layout: Layout,
    file: str,
    read_unused_columns: Callable[[], pa.Table] = lambda: pa.table({}),
) -> tuple[pa.Table, Counter[str]]:
    """Apply `--repeats last`, or ask for it. Where times or an order exist, cleaning applies it.

    `read_unused_columns` returns the file's other columns, for the first rows of `table`.
    """
    mask = _mark_earlier_repeats(table, layout, file, read_unused_columns)
    dropped = +Counter({EARLIER_REPEAT: int(mask.sum())})
    return table.filter(~mask) if dropped else table, dropped


def _mark_earlier_repeats(
    table: pa.Table, layout: Layout, file: str, read_unused_columns: Callable[[], pa.Table]
) -> NDArray[np.bool_]:
    names, mask = table.schema.names, np.zeros(len(table), bool)
    has_ratings = table["rating"].null_count < len(table)
    is_ordered = ORDER in names or table["time"].null_count < len(table)
    if not (has_ratings or "label" in names) or (is_ordered and layout.repeats):
        return mask
    target = "rating" if has_ratings else "label"
    keys = [
        "user",
        "item",
        *(name for name in names if name == PARTITION or name.startswith(CONTEXT)),
    ]
    # Each showing of an item keeps its label.
    keys += [name for name in ("time", FRACTION, ORDER) if name in names and not has_ratings]
    codes = {name: encode_column(table[name]) for name in keys}
    is_valid = [np.asarray(table[name].is_valid()) for name in ("user", "item", target)]
    indices = find_repeat_candidates(*(codes[name] for name in keys))
    indices = indices[np.logical_and.reduce(is_valid)[indices]]
    rows = pd.DataFrame({name: values[indices] for name, values in codes.items()}, indices)
    rows[target] = encode_column(table[target].take(indices))
    rows = rows[rows.duplicated(keys, keep=False)]
    if layout.repeats or rows.empty:
        mask[rows.index[rows.duplicated(keys, keep="last")]] = True
        return mask

    def has_conflicts(columns: list[str]) -> bool:
        """Return whether only the file's row order could choose among differing values."""
        repeat_counts = (rows.duplicated(subset).sum() for subset in (columns, [*columns, target]))
        return not is_ordered and len(set(repeat_counts)) > 1

    repeat_count = rows.duplicated(keys).sum()
    if is_ordered and repeat_count < MIN_TIMED_REPEAT_FRACTION * len(table):
        return mask
    problem = f"{file}: {repeat_count:,} rows repeat the user and the item of another row"
    contexts = _find_contexts(rows, keys, read_unused_columns())
    rows = rows.assign(**{f"unused:{name}": codes for name, codes in contexts.items()})
    all_keys = [*keys, *(f"unused:{name}" for name in contexts)]
    # With times, a column such as `verified` separates a few repeats by coincidence.
    is_separated = rows.duplicated(all_keys).sum() <= 0.75 * repeat_count
    if is_separated or (contexts and has_conflicts(keys)):
        option = f"--context '{','.join([*layout.context, *contexts])}'"
        option += " --repeats last" * has_conflicts(all_keys)
        raise RecproofError(
            f"{problem}, and differ in {', '.join(map(repr, contexts))}. Give {option} to keep "
            "them apart, or only --repeats last to keep the last of each."
        )
    if has_conflicts(keys):
        has_time_option = not isinstance(layout, CustomData) or layout.read_as in (
            "table",
            "recbole",
        )
        time_advice = "Name a time column with --time, or give" if has_time_option else "Give"
        raise RecproofError(
            f"{problem}, some with another {target}, and no time says which is newer. "
            f"{time_advice} --repeats last to keep the last of each in the file."
        )
    return mask


def _find_contexts(
    repeats: pd.DataFrame, keys: list[str], unused_columns: pa.Table
) -> dict[str, pd.Series]:
    """Return the value codes of the columns that have few values and differ within `repeats`."""
    contexts, repeat_count = {}, repeats.duplicated(keys).sum()
    for name in unused_columns.schema.names:
        codes = pd.Series(encode_column(unused_columns[name]))
        if codes.max() < min(MAX_CONTEXT_VALUES, max(len(codes) // 2, 2)):
            codes = codes.reindex(repeats.index, fill_value=-1)
            if repeats[keys].assign(unused=codes).duplicated().sum() < repeat_count:
                contexts[name] = codes
    return contexts
