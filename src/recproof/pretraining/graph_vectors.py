"""Train a translation model on the subgraph, and evaluate it on held-out triples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.data.events import IntArray
from recproof.evaluation.ranks import compute_expected_gains
from recproof.pretraining.context import Context
from recproof.pretraining.knowledge_settings import GraphVectors
from recproof.pretraining.subgraph import Graph
from recproof.pretraining.translations import Translation, train_epoch
from recproof.pretraining.vectors import save_vectors

TEST_FRACTION = 0.05
MAX_TEST_TRIPLES = 1000
DISTANCES_PER_CHUNK = 2**22


def split_triples(graph: Graph, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Return training and test triples. Every entity keeps a training triple."""
    triples = graph.triples[rng.permutation(len(graph.triples))]
    is_removable = np.ones(len(triples), bool)
    is_removable[np.unique(triples[:, ::2], return_index=True)[1] // 2] = False
    count = min(round(TEST_FRACTION * len(triples)), MAX_TEST_TRIPLES)
    test_indices = np.flatnonzero(is_removable)[:count]
    return np.delete(triples, test_indices, axis=0), triples[test_indices]


def train_embeddings(
    settings: GraphVectors, graph: Graph, triples: IntArray, rng: np.random.Generator
) -> Translation:
    model = Translation.from_random(
        settings.model, graph.entity_count, graph.relation_count, settings.size, rng
    )
    triples = triples[np.argsort(triples[:, 1], kind="stable")]
    for epoch in range(settings.epochs):
        learning_rate = settings.learning_rate * (1 - epoch / settings.epochs)
        if not np.isfinite(train_epoch(model, triples, learning_rate, settings.margin, rng)):
            raise RecproofError(
                f"{settings.model} diverged. Lower its learning rate ({settings.learning_rate})."
            )
    return model


def _compute_ranks(model: Translation, graph: Graph, test_triples: IntArray) -> Iterator[IntArray]:
    """For each head and tail, yield the counts of negatives that score higher and that tie."""
    chunk_size = max(DISTANCES_PER_CHUNK // graph.entity_count, 8)
    for relation in np.unique(test_triples[:, 1]):
        e, r = model.project_entities(relation), model.relations[relation]
        half_squares = np.square(e).sum(1) / 2
        known, queries = (rows[rows[:, 1] == relation] for rows in (graph.triples, test_triples))
        for source, target, shift in ((0, 2, r), (2, 0, -r)):
            pairs = (known[:, source], known[:, target])
            is_true = csr_array((np.ones(len(known), bool), pairs), (graph.entity_count,) * 2)
            for chunk in np.split(queries, range(chunk_size, len(queries), chunk_size)):
                scores = (e[chunk[:, source]] + shift) @ e.T - half_squares
                target_scores = scores[np.arange(len(chunk)), chunk[:, target]][:, None]
                scores[is_true[chunk[:, source]].nonzero()] = -np.inf
                yield np.column_stack(
                    [(scores > target_scores).sum(1), (scores == target_scores).sum(1)]
                )


def compute_link_scores(
    model: Translation, graph: Graph, test_triples: IntArray
) -> dict[str, float]:
    """Return filtered metrics: entities that form another true triple are not negatives."""
    if not len(test_triples):
        return {}
    above, tied = np.concatenate(list(_compute_ranks(model, graph, test_triples))).T
    return {
        "mrr": float(compute_expected_gains(above, tied, lambda ranks: 1 / ranks).mean()),
        "hr@10": float(
            compute_expected_gains(above, tied, lambda ranks: (ranks <= 10) * 1.0).mean()
        ),
    }


def fit_step(settings: GraphVectors, context: Context, output_directory: Path) -> Metadata:
    graph, rng = Graph.load(context.inputs["subgraph"]), np.random.default_rng(context.seed)
    triples, test_triples = split_triples(graph, rng)
    model = train_embeddings(settings, graph, triples, rng)
    save_vectors(
        model.entities, output_directory, np.isin(np.arange(graph.entity_count), triples[:, ::2])
    )
    return {
        "held_out": len(test_triples),
        "scores": compute_link_scores(model, graph, test_triples),
    }
