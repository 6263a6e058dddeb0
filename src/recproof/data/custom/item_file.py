"""The user's item file: titles, attributes, and the entities that items stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.custom.cells import Cells, convert_valid_rows
from recproof.data.custom.columns import NONE, choose_columns
from recproof.data.custom.item_keys import (
    choose_key_role,
    find_key_columns,
    match_item_ids,
    require_key_columns,
)
from recproof.data.custom.names import make_identifiers
from recproof.data.custom.settings import Layout
from recproof.data.custom.table_sources import ColumnRequest, Source, read_cells
from recproof.data.io.column_names import normalize_name
from recproof.data.io.lines import MAX_LINE_LENGTH
from recproof.data.io.tables import add_mentions
from recproof.data.io.values import parse_tags
from recproof.data.items import NUMBER, TAGS, Mention

NUMERIC_REASON = "it is numeric, so it is read only if --attributes names it"
_ATTRIBUTE, _KEY = "attributes:", "key:"
# A text column with such a name, as in `popularity: high`, is derived from held-out rows too.
_SUMMARY = re.compile(
    "(?<!ope)rating|stars|score|vote|review|members|popular|rank|click|views|sales|likes|purchases"
    "|bestsell|alsobuy|alsoview|viewed|bought|^(mean|avg|average|ctr)$"
)
_UNIT = r"^\p{Sc} ?| ?[\p{Sc}%]$"
_NUMBER = r"^[+-]?[\d.,]*\d([eE][+-]?\d+)?$"
# A number with a short unit or scale: `4.5 stars`, `7/10`.
_QUANTITY = r"^[+-]?[\d.,]*\d([eE][+-]?\d+)?( ?/ ?\d+| [A-Za-z]+| out of \d+.*)?$"


@dataclass
class ItemFile:
    table: pa.Table
    # Column names as the file has them. `exclusions` maps each unread one to the reason.
    attribute_columns: list[str] = field(default_factory=list)
    exclusions: dict[str, str] = field(default_factory=dict)


def read_items(source: Source, layout: Layout, item_column: str, row_ids: pa.Array) -> ItemFile:
    """Read the item file. `row_ids` are the distinct values of the rows' `item_column`."""

    def choose_item_columns(column_names: Sequence[str], file: str) -> dict[str, int]:
        key_indices = require_key_columns(column_names, layout, item_column, file)
        # An item that is known by its title has no second title column.
        other_names = ["" if [i] == key_indices else name for i, name in enumerate(column_names)]
        indices = choose_columns(other_names, {"title": layout.title, "entity": None}, [], file)
        indices |= {f"{_KEY}{index}": index for index in key_indices}
        if layout.attributes is not None:
            names = [name for name in layout.attributes if name.lower() != NONE]
            requested_names = {
                _ATTRIBUTE + a: b for a, b in zip(make_identifiers(names), names, strict=True)
            }
            return indices | choose_columns(column_names, requested_names, [], file)
        used_indices = set(indices.values())
        return indices | {
            _ATTRIBUTE + name: index
            for index, name in enumerate(make_identifiers(column_names))
            if column_names[index] and index not in used_indices
        }

    def is_header(column_names: Sequence[str]) -> bool:
        has_key = find_key_columns(column_names, layout, item_column)
        return sum(map(bool, column_names)) > 1 and bool(has_key)

    item_layout = layout.model_copy(update={"header": (), "sheet": layout.item_sheet})
    cells = read_cells(
        source, ColumnRequest(is_header, choose_item_columns, "--item-sheet"), item_layout
    )
    key_roles = [role for role in cells.column_names if role.startswith(_KEY)]
    key_role = choose_key_role(cells, key_roles, row_ids, item_column)

    def convert_cells(cells: Cells) -> ItemFile:
        ids = match_item_ids(cells, key_role, row_ids, layout).fill_null("")
        item_names = cells.column_names | {"item": cells.column_names[key_role]}
        table = cells.table.append_column("item", ids)
        return _build_item_file(replace(cells, table=table, column_names=item_names), layout)

    item_file, cells = convert_valid_rows(cells, convert_cells, layout.skip_bad_rows)
    for reason, count in cells.dropped.items():
        item_file.exclusions[f"item file rows ({reason})"] = f"{count:,}"
    return item_file


def _build_item_file(cells: Cells, layout: Layout) -> ItemFile:
    items = extract_titles(cells)
    if items is None:
        is_repeat = pa.array(cells.table.select(["item"]).to_pandas().duplicated())
        cells.check_rows("item", is_repeat, "is described twice, and differently")
        raise RecproofError(f"{cells.file}: no row has an item")
    item_file, rows = ItemFile(items), pc.index_in(items["item"], cells.table["item"])
    columns = dict(zip(items.schema.names, items.columns, strict=True))
    for role in (role for role in cells.column_names if role.startswith(_ATTRIBUTE)):
        name, values = role.removeprefix(_ATTRIBUTE), cells.get_nonempty(role)
        if layout.attributes is None and (reason := _explain_exclusion(name, values)):
            item_file.exclusions[cells.column_names[role]] = reason
            continue
        item_file.attribute_columns.append(cells.column_names[role])
        if _match_majority(
            numeric_values := pc.replace_substring_regex(values, _UNIT, ""), _NUMBER
        ):
            # Catalogues write words such as `Unknown` for a missing number.
            numeric_values = pc.if_else(
                pc.match_substring_regex(numeric_values, r"\d"), numeric_values, None
            )
            numeric_cells = cells.replace_column(role, numeric_values.fill_null(""))
            numeric_values = pa.array(
                numeric_cells.parse_numeric_column(role, layout.decimal), from_pandas=True
            )
            columns[NUMBER + name] = numeric_values.take(rows)
        else:
            columns[TAGS + name] = _split_tags(values.take(rows))
    item_file.table = pa.table(columns)
    if "entity" in cells:
        item_file.table = add_entities(item_file.table, cells.parse_ids("entity").take(rows))
    return item_file


def _match_majority(values: pa.ChunkedArray, pattern: str) -> bool:
    return (pc.mean(pc.match_substring_regex(values, pattern)).as_py() or 0) > 0.5


def is_numeric(values: pa.ChunkedArray) -> bool:
    """Return whether most values are numbers, with or without a unit."""
    return _match_majority(pc.replace_substring_regex(values, _UNIT, ""), _QUANTITY)


def _explain_exclusion(name: str, values: pa.ChunkedArray) -> str | None:
    """Return why a column is not read by default, or None if it is."""
    if is_numeric(values):
        return NUMERIC_REASON
    if _SUMMARY.search(normalize_name(name)):
        return "it may summarise held-out rows"
    return None if _is_tag_column(values) else "it is prose, or differs for nearly every item"


def extract_titles(cells: Cells) -> pa.Table | None:
    """Return each item's title, or None if an item has two descriptions."""
    described_roles = [
        r for r in cells.column_names if r in ("item", "title") or r.startswith(_ATTRIBUTE)
    ]
    table = cells.table.select(described_roles).filter(pc.field("item") != "")
    table = table.group_by(described_roles, use_threads=False).aggregate([])
    if not 0 < len(table) == pc.count_distinct(table["item"]).as_py():
        return None
    titles = table["title"] if "title" in cells else pa.nulls(len(table), pa.large_string())
    return pa.table({"item": table["item"], "title": titles})


def add_entities(items: pa.Table, entities: pa.ChunkedArray) -> pa.Table:
    """Link every word of each item's title to the item's entity."""
    pairs = zip(items["item"].to_pylist(), entities.to_pylist(), strict=True)
    return add_mentions(items, {i: [Mention(e, 0, MAX_LINE_LENGTH)] for i, e in pairs if e})


def _parse_tag_cell(cell: str) -> tuple[str, ...]:
    tags = re.split("[|,;]", cell)
    # A list from JSON or Parquet, or a Python list that pandas wrote to CSV.
    is_list = cell.startswith("[") and cell.endswith("]")
    return parse_tags((tag.strip("[]'\" ") for tag in tags) if is_list else tags)


def _split_tags(values: pa.ChunkedArray) -> pa.Array:
    lists = [_parse_tag_cell(value or "") for value in values.to_pylist()]
    return pa.array(lists, pa.list_(pa.string()))


def _is_tag_column(values: pa.ChunkedArray) -> bool:
    tags = _split_tags(values).flatten()
    has_repeats = pc.count_distinct(tags).as_py() <= max(0.8 * len(tags), 20)
    return bool(len(tags) and has_repeats and pc.mean(pc.utf8_length(tags)).as_py() < 40)
