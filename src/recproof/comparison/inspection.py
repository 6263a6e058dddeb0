"""Reports how custom data was parsed, and which tasks and models it supports."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow.compute as pc

from recproof.comparison.model_selection import list_supported_models
from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.data.cleaning.rows import clean_rows
from recproof.data.contexts import count_values
from recproof.data.custom.settings import CustomData
from recproof.data.schema import ID_ROLES, list_distinct_ids
from recproof.planning.custom_data import get_existing_paths, parse_import_record
from recproof.pretraining.knowledge_settings import TitleTokens
from recproof.pretraining.settings import Tokens
from recproof.stages.adopt import read_sources
from recproof.tasks.registry import list_task_specs

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def inspect_data(
    data: CustomData, word_file: Path | None = None, word_model: str | None = None
) -> Metadata:
    """The counts are taken after cleaning for the first task that the data supports."""
    (raw, items, _), record = read_sources(data, get_existing_paths(data))
    dataset = parse_import_record(Path(), record)
    specs = list_task_specs()
    task = next((spec for spec in specs if not spec.get_unsupported_reason(dataset)), specs[0])
    cleaned = clean_rows(raw, task.get_cleaning_settings(dataset))
    table = cleaned.select_without_texts()
    metadata = {
        "file": str(data.file),
        "format": record["read_as"],
        "columns": record["chosen"],
        "rows_read": len(raw) + sum(record["dropped"].values()),
        "cleaned_for": task.display_name,
        "dropped": record["dropped"] | cleaned.dropped,
        **{f"{role}s": len(list_distinct_ids(table[role])) for role in ID_ROLES},
        "rows": len(table),
    }
    for name, aggregates in (("rating", ("min", "max", "mean")), ("time", ("min", "max"))):
        for aggregate in aggregates:
            value = (
                getattr(pc, aggregate)(table[name]).as_py() if name in table.schema.names else None
            )
            if name == "time" and value is not None:
                value = (_EPOCH + timedelta(seconds=value)).isoformat()
            metadata[f"{name}_{aggregate}"] = value
    # A counter gives an order, and no dates.
    if metadata["time_max"] and metadata["time_min"] >= "1970" and metadata["time_max"] < "1973":
        metadata["time_min"] = metadata["time_max"] = None
    texts = {}
    if "text" in dataset.columns:
        texts["reviews"] = cleaned.source["text"].take(cleaned.rows), Tokens()
    if items is not None and "titles" in dataset.knowledge:
        titles = items["title"].filter(pc.is_in(items["item"], list_distinct_ids(table["item"])))
        texts["titles"] = titles, TitleTokens()
    if texts:
        # The tokenizer's imports are slow, and only text needs them.
        from recproof.comparison.text_coverage import measure_text

        metadata["text"] = {
            name: measure_text(values, tokens, word_file, word_model)
            for name, (values, tokens) in texts.items()
        }
    elif word_file or word_model:
        raise RecproofError("--word-file and --word-model require reviews or titles (see --text)")
    tasks = {}
    for spec in specs:
        reason = spec.get_unsupported_reason(dataset)
        models, unsupported = ([], {}) if reason else list_supported_models(spec.name, dataset)
        tasks[spec.display_name] = {"models": models, "not_served": unsupported, "refused": reason}
    return metadata | {
        "contexts": {name: len(values) for name, values in count_values(table).items()},
        "attributes": list(dataset.attributes),
        "attribute_columns": record["attribute_columns"],
        "item_coverage": record.get("item_coverage"),
        "left_out": record["left_out"],
        "knowledge": list(dataset.knowledge),
        "text": metadata.get("text", {}),
        "graph": record.get("graph"),
        "tasks": tasks,
    }
