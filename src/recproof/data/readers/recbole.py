"""RecBole's atomic files: `.inter`, `.item`, `.kg` and `.link`, loose or in one archive.

A link gives an item's entity to every word of its title.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from recproof.core.settings import validate_settings
from recproof.data.custom.columns import find_column
from recproof.data.custom.interactions import read_interactions
from recproof.data.custom.settings import Layout
from recproof.data.graphs import TRIPLES
from recproof.data.io.column_names import normalize_name
from recproof.data.io.delimited import DelimitedReader
from recproof.data.io.graph_files import read_triples
from recproof.data.io.lines import MAX_LINE_LENGTH, find_archive_member, open_raw
from recproof.data.io.tables import Tables, add_mentions, collect_items
from recproof.data.io.values import parse_id, parse_nullable_number, parse_tags, try_parse_number
from recproof.data.items import Mention
from recproof.data.schema import SCHEMA

ITEM = ("itemid:token",)


def read_dataset(
    ratings: Path,
    items: Path | None = None,
    triples: Path | None = None,
    links: Path | None = None,
    name: str = "*",
    numbers: tuple[str, ...] = (),
    unrated: list[float] | None = None,
    user: str | None = None,
    item: str | None = None,
    rating: str | None = None,
    label: str | None = None,
    time: str | None = None,
    time_unit: Literal["seconds", "excel"] | None = None,
) -> Tables:
    """`name` chooses among an archive's data sets. `numbers` are tokens to read as numbers."""
    columns = {"user": user, "item": item, "rating": rating, "label": label, "time": time}
    options = {"unrated": unrated, "time_unit": time_unit, "text": "none"}
    options["sheet"] = find_archive_member(ratings, [f"{name}.inter"])
    rows, cells = read_interactions(
        {"file": ratings}, validate_settings(Layout, columns | options, "options")
    )
    rows = rows.select(list(dict.fromkeys([*SCHEMA.names, *rows.schema.names])))
    item_column = cells.column_names["item"]

    def find_source(explicit_path: Path | None, suffix: str) -> tuple[Path, str | None] | None:
        member = find_archive_member(explicit_path or ratings, [f"{name}.{suffix}"])
        return (explicit_path or ratings, member) if explicit_path or member else None

    item_table = (
        _read_items(*source, item_column, numbers)
        if (source := find_source(items, "item"))
        else None
    )
    if item_table and (source := find_source(links, "link")):
        item_table = add_mentions(item_table, _read_links(*source))
    graph = {TRIPLES: read_triples(*source)} if (source := find_source(triples, "kg")) else {}
    return Tables(rows, item_table, graph)


def _read_links(path: Path, member: str | None) -> dict[str, list[Mention]]:
    with open_raw(path, member) as file:
        table = DelimitedReader(file, path, [ITEM, ("entityid:token",)])
        item, entity = map(table.get_column_index, table.required)
        return dict(
            table.parse_rows(
                lambda cells: (cells[item], [Mention(cells[entity], 0, MAX_LINE_LENGTH)])
            )
        )


def _read_items(
    path: Path, member: str | None, item_column: str, numeric_tokens: tuple[str, ...]
) -> pa.Table:
    with open_raw(path, member) as file:
        table = DelimitedReader(file, path, [(normalize_name(item_column), *ITEM)])
        item, tags = table.get_column_index(table.required[0]), {}
        numeric_columns: dict[str, tuple[int, Callable[[str], float | None]]] = {}
        names = [column_name.partition(":")[0] for column_name in table.header]
        titles = [index for index, name in enumerate(names) if name.endswith("title")]
        title = next(iter(titles or find_column(table.column_names, "title", None, [item])), None)
        for index, column_name in enumerate(table.header):
            name, _, field_type = column_name.partition(":")
            if name in map(normalize_name, numeric_tokens):
                numeric_columns[name] = (index, try_parse_number)
            elif field_type == "float":
                numeric_columns[name] = (index, partial(parse_nullable_number, name=name))
            elif field_type in ("token", "tokenseq") and index not in (item, title):
                tags[name] = (index, field_type == "tokenseq")

        def parse_row(cells: list[str]) -> tuple[Any, ...]:
            return (
                parse_id(cells[item]),
                None if title is None else cells[title],
                *(
                    parse_tags(cells[index].split() if is_sequence else [cells[index]])
                    for index, is_sequence in tags.values()
                ),
                *(
                    convert(table.normalize_decimal(cells[index]))
                    for index, convert in numeric_columns.values()
                ),
            )

        return collect_items(path, table.parse_rows(parse_row), list(tags), list(numeric_columns))
