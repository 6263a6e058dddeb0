"""Context columns, read from the data or derived from the time. Missing or rare values are UNK."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.data.io.column_names import normalize_name
from recproof.data.io.values import MISSING_CATEGORIES
from recproof.data.schema import CONTEXT, get_context_names

# Stored as null.
UNK = "UNK"
TIME_CONTEXTS = {"month": "%B", "weekday": "%A"}


def choose_contexts(table: pa.Table, names: tuple[str, ...]) -> pa.Table:
    """Select the context columns in `names`, lower-cased and with null for missing values."""
    columns_by_name = {
        normalize_name(name): CONTEXT + name for name in get_context_names(table.schema)
    }
    selected = table.drop_columns(list(columns_by_name.values()))
    for name in names:
        if column := columns_by_name.get(normalize_name(name)):
            values = pc.utf8_lower(pc.utf8_normalize(pc.utf8_trim_whitespace(table[column]), "NFC"))
            is_missing = pc.is_in(values, pa.array(MISSING_CATEGORIES, values.type))
            selected = selected.append_column(CONTEXT + name, pc.if_else(is_missing, None, values))
        elif name not in TIME_CONTEXTS or table["time"].null_count == len(table) > 0:
            raise RecproofError(
                f"contexts: {format_unknown_name('context', name, columns_by_name)}"
            )
    return selected


def build_context_columns(
    table: pa.Table, rows: NDArray[np.intp], names: tuple[str, ...], min_row_count: int
) -> dict[str, pa.ChunkedArray]:
    """Return each context's column, with null for values below `min_row_count` in `rows`."""
    columns = {}
    for name in names:
        if CONTEXT + name in table.schema.names:
            values = table[CONTEXT + name]
        else:
            values = pc.utf8_lower(
                pc.strftime(table["time"].cast(pa.timestamp("s")), TIME_CONTEXTS[name])
            )
        counts = pc.value_counts(values.take(rows))
        frequent_values = counts.field("values").filter(
            pc.greater_equal(counts.field("counts"), min_row_count)
        )
        columns[CONTEXT + name] = pc.if_else(pc.is_in(values, frequent_values), values, None)
    return columns


def count_values(table: pa.Table) -> dict[str, dict[str, int]]:
    """Return each context's row count by value, in descending order."""
    counts_by_context = {}
    for name in get_context_names(table.schema):
        counts = pc.value_counts(table[CONTEXT + name].fill_null(UNK)).to_pylist()
        counts.sort(key=lambda value_count: (-value_count["counts"], value_count["values"]))
        counts_by_context[name] = {
            value_count["values"]: value_count["counts"] for value_count in counts
        }
    return counts_by_context
