"""Extract the entities in titles, their one-hop neighbours, and the triples among them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import csr_array

from recproof.core.artifacts import Metadata, read_record
from recproof.core.errors import RecproofError
from recproof.data.events import IntArray
from recproof.data.graphs import ENTITY_COLUMNS, TRIPLES, list_entities
from recproof.data.schema import encode_column
from recproof.pretraining.context import Context
from recproof.pretraining.graph_coverage import check_link_coverage, count_graph
from recproof.pretraining.knowledge_settings import Subgraph
from recproof.pretraining.linking import Links

# The keys of the counts of `Graph` in the artifact's record.
_SIZE_KEYS = ("entities", "relations", "mentioned")


@dataclass(frozen=True)
class Graph:
    """Rows of (head, relation, tail). The first `mentioned_count` entities are those of `Links`."""

    triples: IntArray
    entity_count: int
    relation_count: int
    mentioned_count: int

    @classmethod
    def load(cls, directory: Path) -> "Graph":
        sizes = read_record(directory)["sizes"]
        return cls(np.load(directory / "triples.npy"), *(sizes[key] for key in _SIZE_KEYS))

    def build_adjacency(self) -> csr_array:
        """Return the symmetric binary adjacency matrix over all relations, without self-loops."""
        heads, _, tails = self.triples[self.triples[:, 0] != self.triples[:, 2]].T
        pairs = (np.append(heads, tails), np.append(tails, heads))
        edge_counts = csr_array(
            (np.ones(2 * len(heads), np.float32), pairs), (self.entity_count,) * 2
        )
        return edge_counts.sign()


def fit_step(settings: Subgraph, context: Context, output_directory: Path) -> Metadata:
    mentioned, triples = Links.load(context.inputs["links"]).entities, context.read_graph(TRIPLES)
    if triples is None:
        raise RecproofError("the data set has no file of `triples`")
    # Sorted, so that the order of the file's lines changes nothing.
    triples = triples.group_by(triples.schema.names).aggregate([])
    triples = triples.sort_by([(name, "ascending") for name in triples.schema.names])
    graph_entities = list_entities(triples)
    graph_counts = count_graph(triples, graph_entities) | check_link_coverage(
        context, graph_entities
    )
    adjacent_triples = triples.filter(
        pc.or_(*(pc.is_in(triples[end], mentioned) for end in ENTITY_COLUMNS))
    )
    entities = pc.unique(
        pa.chunked_array(
            [mentioned, *adjacent_triples["head"].chunks, *adjacent_triples["tail"].chunks]
        )
    )
    ends = {end: pc.index_in(triples[end], entities) for end in ENTITY_COLUMNS}
    subgraph_triples = pa.table({**ends, "relation": triples["relation"]}).drop_null()
    relations = encode_column(subgraph_triples["relation"])
    np.save(
        output_directory / "triples.npy",
        np.column_stack([subgraph_triples["head"], relations, subgraph_triples["tail"]]),
    )
    pq.write_table(pa.table({"entity": entities}), output_directory / "entities.parquet")
    counts = (len(entities), int(relations.max()) + 1, len(mentioned))
    return {"sizes": dict(zip(_SIZE_KEYS, counts, strict=True)), "graph": graph_counts}
