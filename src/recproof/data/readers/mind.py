"""MIND: a training and a test set, each as its archive or as its loose `behaviors.tsv`.

The click history of a user's earliest impression becomes rows without a label, before all others.
An impression becomes a row for each article shown.
"""

import re
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.graphs import VECTORS
from recproof.data.io.graph_files import read_graph, read_vectors
from recproof.data.io.json_lines import parse_json
from recproof.data.io.lines import find_archive_member, open_raw, parse_lines
from recproof.data.io.tables import Tables, add_mentions, collect_items, split_subseconds
from recproof.data.items import Mention
from recproof.data.schema import IMPRESSION, PARTITION, SCHEMA, TEST

BATCH_IMPRESSIONS = 10_000
_CANDIDATES = re.compile(r"\S+-[01]( \S+-[01])*")
_SCHEMA = pa.schema(
    [*SCHEMA, ("label", pa.int8()), (IMPRESSION, pa.int32()), (PARTITION, pa.int8())]
)


def read_dataset(
    train: Path,
    test: Path,
    news: Path | None = None,
    test_news: Path | None = None,
    vectors: Path | None = None,
    triples: Path | None = None,
    triple_order: tuple[str, ...] = (),
) -> Tables:
    """`news` and `vectors` override the archives' `news.tsv` and `entity_embedding.vec`."""
    batches, histories, impression_count = [], dict[str, tuple[int, str]](), 0
    for path, partition in ((train, 0), (test, TEST)):
        with open_raw(path, find_archive_member(path, ["behaviors.tsv"])) as file:
            impressions = parse_lines(file, path, _parse_impression)
            while lines := list(islice(impressions, BATCH_IMPRESSIONS)):
                batches.append(_build_impression_batch(lines, impression_count, partition))
                impression_count += len(lines)
                for user, time, history, _ in lines:
                    histories[user] = min(histories.get(user, (time, history)), (time, history))
    table = split_subseconds(
        pa.Table.from_batches([*batches, _build_history_batch(histories)], _SCHEMA)
    )

    def find_sources(explicit_path: Path | None, name: str) -> list[tuple[Path, str | None]]:
        archive_members = [
            (path, name) for path in (train, test) if find_archive_member(path, [name])
        ]
        return [(explicit_path, None)] if explicit_path else [*archive_members]

    graph = read_graph(triples, None, order=triple_order)
    if sources := find_sources(vectors, "entity_embedding.vec"):
        graph[VECTORS] = read_vectors(sources)
    if not (sources := find_sources(news, "news.tsv")):
        raise RecproofError(f"{train} is no archive with news.tsv. Give --file news=PATH.")
    items = _read_news(sources + ([(test_news, None)] if test_news else []))
    if missing := set(pc.unique(table["item"]).to_pylist()) - set(items["item"].to_pylist()):
        raise RecproofError(
            f"{news or train} lacks {len(missing)} of the articles, such as {min(missing)}. If the "
            "test set has a news.tsv of its own, give --file test_news=PATH."
        )
    return Tables(table, items, graph)


def _parse_impression(line: str) -> tuple[str, int, str, str]:
    cells = line.split("\t")
    if len(cells) != 5:
        raise ValueError("expected an id, a user, a time, a history and articles, between tabs")
    candidates = " ".join(cells[4].split())
    if not _CANDIDATES.fullmatch(candidates):
        raise ValueError("each article shown needs a label, as in N123-1. Use a set that has them.")
    time = datetime.strptime(cells[2].strip(), "%m/%d/%Y %I:%M:%S %p").replace(tzinfo=UTC)
    return cells[1].strip(), int(time.timestamp()), " ".join(cells[3].split()), candidates


def _build_batch(users: pa.Array, items: pa.Array, *values: Any) -> pa.RecordBatch:
    """`values` are the times, the labels, the impression ids and the partitions."""
    empty = pa.repeat(pa.scalar("", pa.large_string()), len(users))
    time, *rest = values
    return pa.record_batch(
        [users, items, pa.nulls(len(users)), time, empty, *rest], _SCHEMA.names
    ).cast(_SCHEMA)


def _build_impression_batch(
    lines: list[tuple[str, int, str, str]], first_impression_id: int, partition: int
) -> pa.RecordBatch:
    users, times, _, candidates = map(pa.array, zip(*lines, strict=True))
    lists = pc.split_pattern(candidates, " ")
    rows, labelled_items = pc.list_parent_indices(lists), lists.flatten()
    items, labels = (
        pc.utf8_slice_codeunits(labelled_items, 0, -2),
        pc.ends_with(labelled_items, "1"),
    )
    partitions = np.full(len(rows), partition)
    return _build_batch(
        users.take(rows),
        items,
        times.take(rows),
        labels,
        pc.add(rows, first_impression_id),
        partitions,
    )


def _build_history_batch(histories: dict[str, tuple[int, str]]) -> pa.RecordBatch:
    """Build one impression per history click, with its history index as its time."""
    nonempty_histories = {user: history for user, (_, history) in histories.items() if history}
    lists = pc.split_pattern(pa.array(nonempty_histories.values(), pa.string()), " ")
    rows = pc.list_parent_indices(lists).to_numpy()
    click_indices = np.arange(len(rows))
    history_indices = click_indices - lists.offsets.to_numpy()[rows]
    users, partitions = (
        pa.array(nonempty_histories, pa.string()).take(rows),
        np.zeros(len(rows), np.int8),
    )
    return _build_batch(
        users, lists.flatten(), history_indices, pa.nulls(len(rows)), -1 - click_indices, partitions
    )


def _read_news(sources: list[tuple[Path, str | None]]) -> pa.Table:
    articles: dict[str, tuple[tuple[Any, ...], list[Mention]]] = {}
    for path, member in sources:
        with open_raw(path, member) as file:
            for row, mentions in parse_lines(file, path, _parse_article):
                articles.setdefault(row[0], (row, mentions))
    items = collect_items(path, (row for row, _ in articles.values()), ["category", "subcategory"])
    return add_mentions(items, {item: mentions for item, (_, mentions) in articles.items()})


def _parse_article(line: str) -> tuple[tuple[Any, ...], list[Mention]]:
    # Quotation marks are text here, and need not come in pairs.
    cells = line.split("\t")
    if not 4 <= len(cells) <= 8:
        raise ValueError(f"{len(cells)} values between tabs, where an article has 8")
    try:
        mentions = [
            Mention(str(entity["WikidataId"]), int(start), int(start) + len(form))
            for entity in parse_json("".join(cells[6:7]).strip() or "[]")
            for start, form in zip(
                entity["OccurrenceOffsets"], entity["SurfaceForms"], strict=False
            )
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"the title's entities are not MIND's JSON ({error})") from None
    return (cells[0].strip(), cells[3], (cells[1].lower(),), (cells[2].lower(),)), mentions
