"""Entity linking, the sub-graph and the graph models."""

import numpy as np
import pytest
import torch
from splits import create_log_split

from recproof.core.artifacts import read_record
from recproof.core.errors import RecproofError
from recproof.data.items import Mention
from recproof.data.words import split_words
from recproof.pretraining import translations
from recproof.pretraining.graph_vectors import compute_link_scores, split_triples, train_embeddings
from recproof.pretraining.knowledge_settings import ContextVectors, GraphVectors, Linking, Subgraph
from recproof.pretraining.linking import Linker, Links, link_mentions
from recproof.pretraining.subgraph import Graph
from recproof.pretraining.translations import Translation
from recproof.pretraining.vectors import load_vectors
from recproof.testing.runs import run_pretraining

MODELS = ["transe", "transh", "transr", "transd"]


def test_linker_prefers_longest_name():
    names = [("ny", "New York"), ("times", "york TIMES square"), ("new", "new"), ("us", "U.S.")]
    words = split_words("New York Times Square, U.S. and New York")
    expected = ["new", *["times"] * 3, "us", "us", None, "ny", "ny"]
    assert Linker(names, {}).link_words(words) == expected


def test_linker_resolves_ambiguity_by_listings_triples_and_id():
    names = [("b", "Paris"), ("a", "Paris"), ("c", "Paris")]
    assert Linker([*names, ("c", "paris")], {"b": 9}).link_words(["paris"]) == ["c"]
    assert Linker(names, {"b": 9}).link_words(["paris"]) == ["b"]
    assert Linker(names, {}).link_words(["paris"]) == ["a"]


def test_names_match_through_possessives_and_accents():
    linker = Linker([("a", "Trump"), ("b", "Beyonce\u0301"), ("c", "भारत")], {})
    assert linker.link_words(split_words("Trump\u2019s Beyoncé भारत")) == ["a", "b", "c"]


def test_link_mentions_links_overlapping_words():
    assert link_mentions("See Joe Biden's plan", [Mention("Q", 4, 13)]) == [
        None,
        "Q",
        "Q",
        None,
    ]


def create_small_split(directory, triples):
    files = {
        "train": "".join(f"u{n}\tanna wins\t{n % 2}\tA:Anna\n" for n in range(20)),
        "test": "u1\tbob and zed\t1\tB:Bob;Z:Zed\n",
        "triples": triples,
    }
    for name, text in files.items():
        (directory / name).write_text(text)
    return create_log_split(directory, "bing", **{name: directory / name for name in files})


def test_subgraph_is_one_hop_and_context_uses_distinct_neighbours(tmp_path):
    split = create_small_split(
        tmp_path, "A r X\nA s X\nA r X\nY r A\nX r Y\nB r X\nX r Far\nFar r Off\n"
    )
    graph = Graph.load(run_pretraining(Subgraph(), split))
    assert Links.load(run_pretraining(Linking(), split)).entities.to_pylist() == ["A", "B", "Z"]
    assert (len(graph.triples), graph.entity_count, graph.relation_count) == (5, 5, 2)
    assert graph.build_adjacency()[:3].sum(1).tolist() == [2, 1, 0]
    step = GraphVectors(model="transd", size=4, epochs=2)
    entities = load_vectors(run_pretraining(step, split))
    context = load_vectors(run_pretraining(ContextVectors(entities=step), split))
    assert not entities[2].any() and not context[2].any()
    # Contexts are centred and scaled, so only the direction of a difference remains.
    x, y = sorted([3, 4], key=lambda entity: -graph.build_adjacency()[1, entity])
    expected, actual = (entities[y] - entities[x]) / 2, context[0] - context[1]
    np.testing.assert_allclose(*(v / np.linalg.norm(v) for v in (actual, expected)), atol=1e-5)
    assert read_record(run_pretraining(step, split))["scores"] == {}


def test_subgraph_rejects_mismatched_ids(tmp_path):
    with pytest.raises(RecproofError, match="Do their ids match"):
        run_pretraining(Subgraph(), create_small_split(tmp_path, "1 r 2\n"))


def compute_reference_score(model, E, R, A, P, h, r, t):
    def project_entity(e):
        if model == "transh":
            return E[e] - (P[r, 0] @ E[e]) * P[r, 0]
        if model == "transd":
            return (torch.outer(P[r, 0], A[e]) + torch.eye(E.shape[1])) @ E[e]
        return E[e] @ P[r] if model == "transr" else E[e]

    return (project_entity(h) + R[r] - project_entity(t)).square().sum()


@pytest.mark.parametrize("model", MODELS)
def test_sgd_step_matches_autograd(model):
    rng, rate = np.random.default_rng(0), 1e-3
    start = Translation.from_random(model, 4, 2, 4, rng)
    start.entities[:] *= 5
    start.entity_axes[:] *= 5
    if model != "transh":
        start.projections[:] = start.projections / 2 + rng.normal(0, 0.1, start.projections.shape)
    weights = [torch.tensor(array, requires_grad=True) for array in start[1:]]
    true, corrupted = (0, 1, 2), (3, 1, 2)
    loss = (
        compute_reference_score(model, *weights, *true)
        + 9
        - compute_reference_score(model, *weights, *corrupted)
    )
    gradients = list(torch.autograd.grad(loss / 2, weights, materialize_grads=True))
    projected = start.project_entities(1)
    residual = projected[0] + start.relations[1] - projected[2]
    assert residual @ residual == pytest.approx(
        compute_reference_score(model, *weights, *true).item(), rel=1e-5
    )
    triples = (np.array([true]), np.array([corrupted]))
    actual = translations.run_sgd_steps(start, *triples, np.float32(rate), np.float32(9))
    assert actual == pytest.approx(loss.item(), rel=1e-5)
    if model == "transh":
        normal = weights[3][1, 0].detach()
        gradients[3][1, 0] -= (gradients[3][1, 0] @ normal) * normal
    relation_scale = translations.PROJECTION_RATE
    rates = [1, relation_scale, 1, relation_scale / 2 if model == "transr" else relation_scale]
    for before, after, gradient, rate_scale in zip(
        weights, start[1:], gradients, rates, strict=True
    ):
        step = (before.detach().numpy() - after) / (rate * rate_scale)
        np.testing.assert_allclose(step, gradient, atol=0.01)


@pytest.fixture(scope="module")
def town_graph():
    """Each of 300 people has a town, a language that goes with it, and friends in it."""
    people, rng = np.arange(300), np.random.default_rng(0)
    towns = people % 20
    friends = [(people + 20 * rng.integers(1, 15, 300)) % 300 for _ in range(3)]
    tails = [(0, 300 + towns), (1, 320 + towns // 2), *((2, indices) for indices in friends)]
    triples = np.concatenate([np.column_stack([people, np.full(300, r), t]) for r, t in tails])
    return Graph(np.unique(triples, axis=0), 330, 3, 300)


@pytest.mark.parametrize("model", MODELS)
def test_embeddings_predict_test_triples(town_graph, model):
    rng = np.random.default_rng(0)
    triples, test_triples = split_triples(town_graph, rng)
    assert len(np.unique(triples[:, ::2])) == town_graph.entity_count
    assert not set(map(tuple, triples)) & set(map(tuple, test_triples))
    learned = train_embeddings(GraphVectors(model=model, size=16), town_graph, triples, rng)
    assert compute_link_scores(learned, town_graph, test_triples)["hr@10"] > 0.6


def test_link_scores_are_filtered():
    line = np.arange(5, dtype=np.float32)[:, None]
    model = Translation(0, line, np.float32([[1.1]]), line[:0], np.zeros((1, 1, 1), np.float32))
    graph = Graph(np.array([[0, 0, 1], [0, 0, 3]]), 5, 1, 5)
    # For the tail 3, the entities 0 and 2 are nearer, and 1 is true. For the head 0, 1 to 3 are.
    assert compute_link_scores(model, graph, graph.triples[1:])["mrr"] == pytest.approx(
        (1 / 3 + 1 / 4) / 2
    )
