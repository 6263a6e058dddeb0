"""Compute the mean neighbour vector of each entity that a title mentions."""

from pathlib import Path

from recproof.pretraining.context import Context
from recproof.pretraining.knowledge_settings import ContextVectors
from recproof.pretraining.subgraph import Graph
from recproof.pretraining.vectors import load_vectors, save_vectors


def fit_step(settings: ContextVectors, context: Context, output_directory: Path) -> None:
    graph = Graph.load(context.inputs["subgraph"])
    neighbours = graph.build_adjacency()[: graph.mentioned_count]
    counts, sums = neighbours.sum(1), neighbours @ load_vectors(context.inputs["entities"])
    save_vectors(sums / counts.clip(min=1)[:, None], output_directory, counts > 0)
