"""Converts the user's files to the common tables."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from recproof.core.artifacts import Metadata, compute_sha256
from recproof.core.errors import RecproofError
from recproof.data.batches import BATCH_ROWS
from recproof.data.contexts import TIME_CONTEXTS
from recproof.data.custom.columns import choose_columns
from recproof.data.custom.identifiers import mark_float_duplicates
from recproof.data.custom.interactions import import_interactions
from recproof.data.custom.item_file import (
    NUMERIC_REASON,
    add_entities,
    extract_titles,
    is_numeric,
    read_items,
)
from recproof.data.custom.item_keys import measure_coverage
from recproof.data.custom.names import make_identifiers
from recproof.data.custom.repeats import drop_repeats
from recproof.data.custom.requirements import explain_unmet_requirements
from recproof.data.custom.row_filters import TOTALS_ROW, mark_totals
from recproof.data.custom.settings import CustomData, Layout
from recproof.data.custom.table_sources import ColumnRequest, Source, read_cells
from recproof.data.formats import get_reader_parameters, read_format
from recproof.data.graphs import NAMES, TRIPLES, VECTORS, list_entities, write_graph
from recproof.data.io.graph_files import read_graph, read_openke_entities
from recproof.data.io.tables import Tables
from recproof.data.items import ITEMS, MENTIONS, NUMBER
from recproof.data.schema import (
    CONTEXT,
    INTERACTIONS,
    ORDER,
    decode_ids,
    get_context_names,
    list_distinct_ids,
)

_LATIN1_FILE_PATTERNS = ("ml-100k*", "ml-1m*", "u.item", "ml-1m/movies.dat")


def read_data(data: CustomData, sources: Mapping[str, Source]) -> tuple[Tables, Metadata]:
    """Return the tables, and metadata whose `declared` has their `Cleaning` settings.

    The interactions' ids can be dictionary-encoded.
    """
    name = data.read_as
    metadata: Metadata = {"read_as": name, "chosen": {}, "left_out": {}, "attribute_columns": []}
    if name == "table":
        tables = _read_table(data, sources, metadata)
    else:
        tables = _read_named_format(name, data, dict(sources))
        _check_named_format_rows(tables.interactions, data)
        rows, metadata["dropped"] = _drop_unusable_rows(tables.interactions, data)
        tables = tables._replace(interactions=rows)
        metadata["attribute_columns"], metadata["left_out"] = _select_attributes(tables.items, data)
    rows, items, _ = tables
    item_ids = list_distinct_ids(rows["item"])
    if items is not None:
        metadata["item_coverage"] = measure_coverage(items, item_ids, data.items or data.file)
    cleaning_settings = _build_cleaning_settings(tables, data, metadata)
    return tables, metadata | {
        "declared": cleaning_settings,
        "refused": explain_unmet_requirements(rows, cleaning_settings["columns"]),
        "rows": len(rows),
        "items": len(item_ids),
    }


def write_tables(tables: Tables, output_directory: Path) -> Metadata:
    rows, items, graph = tables
    path = output_directory / INTERACTIONS
    pq.write_table(decode_ids(rows), path, compression="zstd", row_group_size=BATCH_ROWS)
    if items is not None:
        pq.write_table(items, output_directory / ITEMS)
    write_graph(output_directory, graph)
    # Later keys follow the tables' content, and not the files' format or location.
    checksums = [compute_sha256(path) for path in sorted(output_directory.iterdir())]
    return {"file": INTERACTIONS, "sha256": hashlib.sha256("".join(checksums).encode()).hexdigest()}


def _read_table(data: CustomData, sources: Mapping[str, Source], metadata: Metadata) -> Tables:
    if data.files or data.options:
        raise RecproofError("--file and --option belong to a named --format")
    imported = import_interactions(sources, data)
    rows, cells, metadata["dropped"] = imported.table, imported.cells, dict(imported.dropped)
    items = None
    if "title" in cells:
        items = extract_titles(
            cells.replace_column("item", cells.parse_ids("item", data.ids).fill_null(""))
        )
    is_used = {"title": items, "event": data.events}
    metadata["chosen"] = {
        role: name for role, name in cells.column_names.items() if is_used.get(role, True)
    }
    if "items" in sources:
        row_ids = list_distinct_ids(rows["item"])
        item_file = read_items(sources["items"], data, cells.column_names["item"], row_ids)
        items, metadata["left_out"] = item_file.table, item_file.exclusions
        metadata["attribute_columns"] = item_file.attribute_columns
    triples, names = sources.get("triples"), sources.get("names")
    if data.triple_order and not isinstance(triples, Path):
        raise RecproofError("--triple-order requires a --triples file")
    labels = read_openke_entities(names) if names else None
    # If the items use entity2id.txt's labels as ids, that file is an index and not a list of names.
    if not (items and labels and _has_entity_ids(items, pa.array(labels.values()))):
        labels = None
    elif isinstance(triples, Path):
        names = None
    triples_path = triples if isinstance(triples, Path) else None
    graph = read_graph(triples_path, names, labels, data.triple_order)
    if isinstance(triples, pd.DataFrame):
        graph[TRIPLES] = _read_triples_frame(triples, data)
    is_unlinked = TRIPLES in graph and not names and items and MENTIONS not in items.schema.names
    # RDF labels link the titles only if the item ids are no entity ids.
    if (
        items
        and is_unlinked
        and (NAMES not in graph or _has_entity_ids(items, list_entities(graph[TRIPLES])))
    ):
        items = add_entities(items, items["item"])
    return Tables(rows, items, graph)


def _has_entity_ids(items: pa.Table, entities: pa.Array) -> bool:
    """Return whether most of the items' entities, or else of their ids, are among `entities`."""
    has_mentions = MENTIONS in items.schema.names
    ids = (
        pc.struct_field(pc.list_flatten(items[MENTIONS]), "entity")
        if has_mentions
        else items["item"]
    )
    return (pc.mean(pc.is_in(ids, entities)).as_py() or 0) > 0.5


def _read_triples_frame(frame: pd.DataFrame, layout: Layout) -> pa.Table:
    roles = {name: name for name in ("head", "relation", "tail")}
    request = ColumnRequest(
        bool, lambda column_names, file: choose_columns(column_names, roles, [*roles], file)
    )
    return read_cells(frame, request, layout).table


def _read_named_format(name: str, data: CustomData, files: dict[str, Any]) -> Tables:
    main_parameter, *other_parameters = get_reader_parameters(name)
    explicit_keys = {
        key for key, field in Layout.model_fields.items() if getattr(data, key) != field.default
    }
    options = {
        key: getattr(data, key) for key in explicit_keys.intersection(other_parameters)
    } | data.options
    if unused_keys := explicit_keys - {
        *options,
        "context",
        "attributes",
        "core",
        "rating_threshold",
        "repeats",
    }:
        raise RecproofError(
            f"{data.file}: the {name} format has no use for "
            f"--{min(unused_keys).replace('_', '-')}. "
            "To read the file as any table, give --format table."
        )
    if name == "movielens" and any(map(files.get("items", data.file).match, _LATIN1_FILE_PATTERNS)):
        options.setdefault("encoding", "latin-1")
    return read_format(name, {main_parameter: files.pop("file"), **files}, options)


def _check_named_format_rows(rows: pa.Table, data: CustomData) -> None:
    if not len(rows):
        raise RecproofError(f"{data.file}: it has no rows")
    for role in ("user", "item"):
        ids = pc.unique(rows[role]).drop_null()
        if duplicate_ids := ids.filter(mark_float_duplicates(ids))[:1].to_pylist():
            raise RecproofError(
                f"{data.file}: the {role} {duplicate_ids[0]!r} also occurs without its '.0'. "
                "Write it one way, or give --format table."
            )


def _drop_unusable_rows(rows: pa.Table, data: CustomData) -> tuple[pa.Table, dict[str, int]]:
    """Drop a named format's totals and repeats, and return their counts by reason."""
    if data.read_as == "bing":
        # This format repeats a title for each impression and has no times, so no option applies.
        data = data.model_copy(update={"repeats": "last"})
    is_total = mark_totals(rows["user"], rows["item"], rows["rating"].fill_null(0).to_numpy())
    totals = +Counter({TOTALS_ROW: int(is_total.sum())})
    rows, repeats = drop_repeats(rows.filter(~is_total) if totals else rows, data, str(data.file))
    return rows, dict(totals + repeats)


def _select_attributes(
    items: pa.Table | None, data: CustomData
) -> tuple[list[str], dict[str, str]]:
    """Return a named format's attributes to read, and the reason why each other one is not."""
    if data.attributes is not None or items is None:
        return [name for name in data.attributes or () if name != "none"], {}
    attributes, exclusions = [], {}
    for column in (column for column in items.schema.names if ":" in column):
        name, values = column.partition(":")[2], items[column]
        # RecBole can type a number as a token.
        if column.startswith(NUMBER) or (
            data.read_as == "recbole"
            and pc.max(pc.list_value_length(values)).as_py() == 1
            and is_numeric(pc.list_flatten(values))
        ):
            exclusions[name] = NUMERIC_REASON
        else:
            attributes.append(name)
    return attributes, exclusions


def _build_cleaning_settings(
    tables: Tables, data: CustomData, metadata: Metadata
) -> dict[str, Any]:
    rows, items, graph = tables
    names = rows.schema.names
    column_flags = {name: rows[name].null_count < len(rows) for name in ("rating", "time")}
    column_flags["text"] = bool(pc.any(pc.not_equal(rows["text"], "")).as_py())
    column_flags |= {name: name in names for name in ("label", ORDER)}
    contexts = make_identifiers(data.context or get_context_names(rows.schema))
    for context in set(contexts) & TIME_CONTEXTS.keys():
        if CONTEXT + context not in names and not column_flags["time"]:
            raise RecproofError(f"{data.file}: the context '{context}' needs a column, or times")
    item_column_names = items.schema.names if items else []
    attributes = [name.partition(":")[2] for name in item_column_names if ":" in name]
    if metadata["read_as"] != "table":
        attributes = metadata["attribute_columns"]
    has_titles = bool(items and pc.any(pc.not_equal(items["title"], "")).as_py())
    return {
        "columns": [name for name, is_present in column_flags.items() if is_present],
        "contexts": contexts,
        "attributes": make_identifiers(attributes),
        "knowledge": ["titles"] * has_titles + [n for n in (TRIPLES, VECTORS) if n in graph],
        "keep_unrated": column_flags["rating"],
        "core": data.core,
        "min_context_rows": 10,
        "min_repeated_text": 40,
        "rating_threshold": data.rating_threshold,
    }
