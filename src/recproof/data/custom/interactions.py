"""Converts the user's rows to the interactions table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.contexts import TIME_CONTEXTS
from recproof.data.custom.cells import Cells, convert_valid_rows
from recproof.data.custom.columns import choose_columns, find_column
from recproof.data.custom.names import make_identifiers
from recproof.data.custom.repeats import drop_repeats
from recproof.data.custom.row_filters import check_event_types, drop_totals, select_events
from recproof.data.custom.settings import Layout
from recproof.data.custom.table_sources import ColumnRequest, Source, read_cells
from recproof.data.custom.times import parse_times
from recproof.data.io.tables import split_subseconds
from recproof.data.io.unrated import nullify_unrated
from recproof.data.io.values import YEAR_1973_MS
from recproof.data.schema import (
    CONTEXT,
    ID_ROLES,
    IMPRESSION,
    ORDER,
    PARTITION,
    TEST,
    VALIDATION,
    WEIGHT,
    decode_ids,
    encode_column,
)

_PARTITIONS = {"file": 0, "validation": VALIDATION, "test": TEST}
# How many other columns are searched for a context that tells repeats apart.
_MAX_UNUSED_COLUMNS = 50
_NESTED_VALUE = r"^(\[[^\]]*[|, ].*\]|\{.*:.*\})$"
# Models compute in float32.
_MAX_WEIGHT = 1e12
_SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class ImportedRows:
    # Its ids are dictionary-encoded.
    table: pa.Table
    # The cells of the training file.
    cells: Cells
    # The rows of all files that are not in `table`, by reason.
    dropped: Counter[str]


def _is_header(column_names: Sequence[str], layout: Layout) -> bool:
    return all(find_column(column_names, role, getattr(layout, role)) for role in ID_ROLES)


def _choose_roles(column_names: Sequence[str], file: str, layout: Layout) -> dict[str, int]:
    requested_names = {
        role: getattr(layout, role) for role in (*ID_ROLES, "rating", "label", "time", "text")
    }
    if layout.weight is not None:
        requested_names[WEIGHT] = layout.weight
    for name, column_name in zip(make_identifiers(layout.context), layout.context, strict=True):
        if name not in TIME_CONTEXTS or find_column(column_names, CONTEXT, column_name):
            requested_names[CONTEXT + name] = column_name
    indices = choose_columns(column_names, requested_names, ID_ROLES, file)
    titles = find_column(column_names, "title", layout.title, list(indices.values()))
    return indices | ({"title": titles[0]} if len(titles) == 1 else {})


def read_interactions(sources: Mapping[str, Source], layout: Layout) -> tuple[pa.Table, Cells]:
    """Return a row for every row of the files, and the cells of the first file."""
    layout = layout.model_copy(update={"skip_bad_rows": False, "weight": None})
    request = ColumnRequest(
        partial(_is_header, layout=layout), partial(_choose_roles, layout=layout)
    )
    cells_by_file = {
        role: read_cells(sources[role], request, layout) for role in _PARTITIONS if role in sources
    }
    tables = {role: _convert_cells(cells, layout) for role, cells in cells_by_file.items()}
    return decode_ids(_concatenate_files(tables, cells_by_file, layout)), cells_by_file["file"]


def import_interactions(sources: Mapping[str, Source], layout: Layout) -> ImportedRows:
    """As `read_interactions`, but drop and count the rows that are no usable interactions."""
    unused_indices: dict[str, int] = {}

    def choose_columns_and_event(column_names: Sequence[str], file: str) -> dict[str, int]:
        indices = _choose_roles(column_names, file, layout)
        if layout.event is not None:
            indices |= choose_columns(column_names, {"event": layout.event}, [], file)
        else:
            # A column that --context names can still be filtered by --events.
            used_indices = [] if layout.events else list(indices.values())
            events = find_column(column_names, "event", None, used_indices)
            # Beside `event_type`, a column `event` is an id.
            events.sort(key=lambda index: "type" not in column_names[index].lower())
            indices |= {"event": events[0]} if events else {}
        if not cells_by_file:
            read_indices = {
                index for role, index in indices.items() if role != "event" or layout.events
            }
            unused_indices.clear()
            unused_indices.update(
                (n, i) for i, n in enumerate(column_names) if n and i not in read_indices
            )
        return indices

    def read_unused_columns() -> pa.Table:
        indices = list(unused_indices.values())[:_MAX_UNUSED_COLUMNS]
        if not indices:
            return pa.table({})
        roles = {str(index): index for index in indices}
        cells = read_cells(sources["file"], replace(request, choose=lambda *_: roles), layout)
        table = cells.table.rename_columns(list(cells.column_names.values()))
        return table.filter(np.isin(cells.line_numbers, cells_by_file["file"].line_numbers))

    request = ColumnRequest(partial(_is_header, layout=layout), choose_columns_and_event)
    cells_by_file: dict[str, Cells] = {}
    tables, convert = {}, partial(_convert_cells, layout=layout)
    for role in (role for role in _PARTITIONS if role in sources):
        cells = read_cells(sources[role], request, layout).encode_columns(ID_ROLES)
        if role == "file":
            check_event_types(cells, layout)
        cells = select_events(drop_totals(cells), layout)
        tables[role], cells_by_file[role] = convert_valid_rows(cells, convert, layout.skip_bad_rows)
    table = _concatenate_files(tables, cells_by_file, layout)
    dropped = sum((cells.dropped for cells in cells_by_file.values()), Counter[str]())
    table, repeats = drop_repeats(table, layout, cells_by_file["file"].file, read_unused_columns)
    return ImportedRows(table, cells_by_file["file"], dropped + repeats)


def _concatenate_files(
    tables: dict[str, pa.Table], cells_by_file: dict[str, Cells], layout: Layout
) -> pa.Table:
    if "validation" in cells_by_file and "test" not in cells_by_file:
        raise RecproofError("a --validation file needs a --test file too")
    first_cells = cells_by_file["file"]
    for role, cells in cells_by_file.items():
        if unmatched_roles := (first_cells.column_names.keys() ^ cells.column_names.keys()) - {
            "title",
            "event",
        }:
            raise RecproofError(
                f"only one of {first_cells.file} and {cells.file} has a "
                f"{min(unmatched_roles)} column"
            )
        if len(cells_by_file) > 1:
            partition = pa.array(np.full(len(cells.table), _PARTITIONS[role], np.int8))
            tables[role] = tables[role].append_column(PARTITION, partition)
    table = pa.concat_tables(tables.values())
    table = nullify_unrated(
        table.select(sorted(table.schema.names)), layout.unrated, first_cells.file
    )
    if "label" not in first_cells and set(pc.unique(table["rating"]).drop_null().to_pylist()) == {
        0,
        1,
    }:
        table = table.append_column("label", table["rating"].cast(pa.int8()))
    if layout.in_order:
        table = table.append_column(ORDER, pa.array(np.arange(len(table))))
    elif "label" in table.schema.names and "time" in first_cells:
        table = table.append_column(IMPRESSION, _compute_impression_ids(table))
    return split_subseconds(table)


def _check_scalar_ids(cells: Cells, role: str) -> None:
    """Reject a column of lists or objects. A few such values can be titles that serve as ids."""
    sample = cells.table[role][:_SAMPLE_ROWS].cast(pa.large_string())
    is_nested = pc.match_substring_regex(sample, _NESTED_VALUE)
    if (pc.mean(is_nested).as_py() or 0) > 0.1:
        cells.check_unambiguous(
            role,
            is_nested,
            "is a list or an object, not an id. Save one row for each interaction, as "
            f"DataFrame.explode does, or name another column with --{role}.",
        )


def _convert_cells(cells: Cells, layout: Layout) -> pa.Table:
    for role in ID_ROLES:
        _check_scalar_ids(cells, role)
    missing_values = np.full(len(cells.table), np.nan)
    numeric_columns = {
        "rating": cells.parse_numeric_column("rating", layout.decimal)
        if "rating" in cells
        else missing_values,
        "time": parse_times(cells, layout) if "time" in cells else missing_values,
    }
    time_contexts = set(make_identifiers(layout.context)) & set(TIME_CONTEXTS)
    derived_contexts = [name for name in sorted(time_contexts) if CONTEXT + name not in cells]
    if (
        derived_contexts
        and "time" in cells
        and not (abs(numeric_columns["time"]) > YEAR_1973_MS / 1000).any()
    ):
        cells.reject_row(
            "time", 0, f"gives an order, but no {derived_contexts[0]}. Write the times as dates."
        )
    empty_texts = pa.repeat(pa.scalar("", pa.large_string()), len(missing_values))
    columns = {
        **{role: cells.parse_encoded_ids(role, layout.ids) for role in ID_ROLES},
        **{role: pa.array(values, from_pandas=True) for role, values in numeric_columns.items()},
        "text": cells.parse_texts("text") if "text" in cells else empty_texts,
        **({"label": cells.parse_labels("label")} if "label" in cells else {}),
        **{role: cells.table[role] for role in cells.column_names if role.startswith(CONTEXT)},
    }
    has_event_weights = "event" in cells and set(layout.event_weights.values()) - {1}
    if WEIGHT in cells or has_event_weights:
        columns[WEIGHT] = pa.array(_compute_weights(cells, layout))
    return pa.table(dict(sorted(columns.items())))


def _compute_weights(cells: Cells, layout: Layout) -> NDArray[np.float64]:
    """Multiply the weight column, in which an empty cell is 1, by the event type's weight."""
    weights = np.ones(len(cells.table))
    if WEIGHT in cells:
        weights = np.nan_to_num(cells.parse_numeric_column(WEIGHT, layout.decimal), nan=1)
        cells.check_rows(WEIGHT, pa.array(weights > _MAX_WEIGHT), f"exceeds {_MAX_WEIGHT:g}")
    if "event" in cells and (event_weights := layout.event_weights):
        names = pa.array(list(event_weights), pa.large_string())
        indices = pc.index_in(pc.utf8_lower(cells.table["event"]), names).to_numpy()
        weights *= np.array(list(event_weights.values()))[indices]
    return weights


def _compute_impression_ids(table: pa.Table) -> pa.Array:
    """Assign one impression id to the rows with the same user, timestamp and partition."""
    users = (
        pc.rank(table["user"].cast(pa.large_string()), tiebreaker="dense")
        .to_numpy()
        .astype(np.int64)
    )
    times = pc.rank(table["time"], tiebreaker="dense").to_numpy().astype(np.int64)
    partitions = encode_column(table[PARTITION]) if PARTITION in table.schema.names else 0
    keys = (users * (len(table) + 1) + times) * len(_PARTITIONS) + partitions
    return pa.array(np.unique(keys, return_inverse=True)[1])
