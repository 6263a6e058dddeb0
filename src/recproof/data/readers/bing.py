"""The DKN authors' click logs: `user, title, label, id:name;id:name`, between tabs.

A title is its own id. With the file `names`, the logs' mentions are ignored and titles are linked.
"""

from pathlib import Path

import pyarrow as pa

from recproof.data.io.graph_files import read_entity_index, read_graph, split_at_tabs
from recproof.data.io.lines import parse_file
from recproof.data.io.tables import Review, Tables, add_mentions, build_review_table, collect_items
from recproof.data.io.values import parse_id
from recproof.data.items import Mention
from recproof.data.schema import PARTITION, TEST
from recproof.data.words import find_title_tokens, split_words

Row = tuple[str | None, str, int, list[tuple[str, str]]]


def read_dataset(
    train: Path,
    test: Path,
    triples: Path | None = None,
    entity_index: Path | None = None,
    names: Path | None = None,
    triple_order: tuple[str, ...] = (),
) -> Tables:
    """`entity_index` has an id and a number on each line, if `triples` is in those numbers."""
    training_rows, test_rows = (list(parse_file(path, parse_row)) for path in (train, test))
    rows = training_rows + test_rows
    table = build_review_table(Review(user, title, None, None, "") for user, title, _, _ in rows)
    table = table.append_column("label", pa.array([row[2] for row in rows], pa.int8()))
    table = table.append_column(
        PARTITION, pa.array([0] * len(training_rows) + [TEST] * len(test_rows), pa.int8())
    )
    entities_by_title: dict[str, set[tuple[str, str]]] = {}
    for _, title, _, entities in rows:
        entities_by_title.setdefault(title, set()).update(entities)
    items = collect_items(train, ((title, title) for title in entities_by_title), [])
    if names is None:
        items = add_mentions(
            items,
            {
                title: _find_mentions(title, sorted(entities))
                for title, entities in entities_by_title.items()
            },
        )
    entities_by_index = read_entity_index(entity_index) if entity_index else None
    return Tables(table, items, read_graph(triples, names, entities_by_index, triple_order))


def parse_row(line: str) -> Row:
    cells = split_at_tabs(line)
    if len(cells) not in (3, 4) or cells[2] not in ("0", "1"):
        raise ValueError("expected a user, a title, a label of 0 or 1 and entities, between tabs")
    pairs = [
        annotation.partition(":")
        for annotation in "".join(cells[3:]).split(";")
        if annotation.strip()
    ]
    if not all(colon for _, colon, _ in pairs):
        raise ValueError(f"the entities {cells[3]!r} are not written as id:name;id:name")
    return (
        parse_id(cells[0]),
        cells[1],
        int(cells[2]),
        [(entity.strip(), name) for entity, _, name in pairs],
    )


def _find_mentions(title: str, entities: list[tuple[str, str]]) -> list[Mention]:
    """Match each entity to the title words in its name, since the logs have no offsets."""
    return [
        Mention(entity, start, end)
        for entity, name in entities
        for word, start, end in find_title_tokens(title)
        if word in split_words(name)
    ]
