"""Measures the share of items that a knowledge graph covers, and explains a low share."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.graphs import list_entities
from recproof.data.items import MENTIONS
from recproof.pretraining.context import Context
from recproof.pretraining.linking import Links, link_titles
from recproof.pretraining.titles import Titles

MIN_ITEM_SHARE = 0.1


def count_graph(triples: pa.Table, entities: pa.Array) -> dict[str, int]:
    return {
        "triples": len(triples.group_by(triples.schema.names).aggregate([])),
        "entities": len(entities),
        "relations": pc.count_distinct(triples["relation"]).as_py(),
    }


def measure_item_coverage(
    item_indices: np.ndarray,
    linked_entities: pa.Array,
    item_count: int,
    graph_entities: pa.Array,
    resource: str = "triple",
) -> tuple[dict[str, int], str]:
    """Return the item counts and, if the share is below `MIN_ITEM_SHARE`, an error message.

    Item `item_indices[n]` is linked to `linked_entities[n]`. The message quotes entity ids.
    """
    is_matched = pc.is_in(linked_entities, graph_entities).to_numpy(zero_copy_only=False)
    linked_count = len(np.unique(item_indices))
    covered_count = len(np.unique(item_indices[is_matched]))
    counts = {"items": item_count, "linked_items": linked_count, "covered_items": covered_count}
    if covered_count >= MIN_ITEM_SHARE * item_count:
        return counts, ""
    message = (
        f"{covered_count:,} of {item_count:,} items ({covered_count / item_count:.1%}) have a "
        f"{resource}, below the minimum of {MIN_ITEM_SHARE:.0%}. "
    )
    if linked_count < MIN_ITEM_SHARE * item_count or is_matched.all():
        return counts, message + (
            f"Only {linked_count:,} are linked to an entity. An item needs a title, and either an "
            "`entity` in the item file or an entity name (see --names) in that title."
        )
    unused_entities = graph_entities.filter(pc.invert(pc.is_in(graph_entities, linked_entities)))
    return counts, message + (
        f"The items' entities have ids such as {linked_entities.filter(~is_matched)[0].as_py()!r}, "
        f"and the graph's such as {(unused_entities or graph_entities)[0].as_py()!r}. "
        "Do their ids match?"
    )


def check_link_coverage(
    context: Context, graph_entities: pa.Array, resource: str = "triple"
) -> dict[str, int]:
    """Return the item counts of a step's `links` input. Raise if the coverage is too low."""
    links, titles = Links.load(context.inputs["links"]), Titles.load(context.inputs["titles"])
    item_indices, entity_indices = links.get_title_entities(titles.offsets)
    # The first title belongs to the unknown item.
    counts, error_message = measure_item_coverage(
        item_indices, links.entities.take(entity_indices), len(titles) - 1, graph_entities, resource
    )
    if error_message:
        raise RecproofError(error_message)
    return counts


def measure_graph(
    item_ids: pa.Array, items: pa.Table | None, triples: pa.Table, names: pa.Table | None
) -> tuple[dict[str, int], str]:
    """Return the graph's counts and the result of `measure_item_coverage`, before any split."""
    entities_by_item: Sequence[list[str | None]] = []
    if items is not None and (names is not None or MENTIONS in items.schema.names):
        catalogue = items.filter(pc.is_in(items["item"], item_ids))
        entities_by_item = list(link_titles(catalogue, names, triples))
    links = pa.array(entities_by_item, pa.list_(pa.large_string()))
    word_entities, graph_entities = links.flatten(), list_entities(triples)
    counts, error_message = measure_item_coverage(
        links.value_parent_indices().filter(word_entities.is_valid()).to_numpy(),
        word_entities.drop_null(),
        len(item_ids),
        graph_entities,
    )
    return count_graph(triples, graph_entities) | counts, error_message
