"""TransE, TransH and TransD against PyKEEN, on the graph of ml-100k.

The goal is 95% of the best filtered MRR that PyKEEN reaches on the held-out triples. Each side's
time is that of its shortest training that reaches the goal.

PyKEEN's settings are the best of 8-epoch trials. As (rate, margin): best MRR, they gave

    TransE  (0.01, 4): 0.126  (0.03, 4): 0.106  (0.01, 1): 0.087  (0.03, 0.5, L2 norm): 0.088
    TransH  (0.01, 1): 0.149  (0.03, 0.5): 0.143
    TransD  (0.01, 1): 0.129  (0.03, 0.5): 0.103
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.artifacts import prepare_setup
from benchmarks.processes import call_in_subprocess, call_peer
from benchmarks.results import Measurement, ResultRow
from recproof.core.artifacts import read_record
from recproof.pretraining.graph_vectors import compute_link_scores, split_triples, train_embeddings
from recproof.pretraining.knowledge_settings import GraphVectors
from recproof.pretraining.subgraph import Graph
from recproof.pretraining.translations import Translation

PEER_SETTINGS = {"transe": {"margin": 4.0}, "transh": {"margin": 1.0}, "transd": {"margin": 1.0}}
PEER_OPTIMIZER = {"batch_size": 8192, "rate": 0.01}
SIZE, PEER_EPOCHS, GOAL_FRACTION, TARGET = 50, 24, 0.95, 10
# The best of 14 trials of 5 epochs. TransE keeps the defaults.
RECPROOF_SETTINGS = {name: {"learning_rate": 0.04, "margin": 0.1} for name in ("transh", "transd")}
RECPROOF_EPOCHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30)


def _load_triples(directory: Path) -> tuple[Graph, np.ndarray, np.ndarray]:
    graph = Graph.load(directory)
    return graph, *split_triples(graph, np.random.default_rng(0))


def time_to_goal(name: str, directory: Path, goal: float) -> tuple[float | None, float]:
    """The learning rate decays over `epochs`, so each epoch count is trained from scratch."""
    graph, triples, test_triples = _load_triples(directory)

    def train_model(epochs: int) -> Translation:
        settings = GraphVectors.model_validate(
            {"model": name, "size": SIZE, "epochs": epochs} | RECPROOF_SETTINGS.get(name, {})
        )
        return train_embeddings(settings, graph, triples, np.random.default_rng(0))

    train_model(1)
    for epochs in RECPROOF_EPOCHS:
        start_time = time.process_time()
        model = train_model(epochs)
        seconds = time.process_time() - start_time
        if (mrr := compute_link_scores(model, graph, test_triples)["mrr"]) >= goal:
            return seconds, mrr
    return None, mrr


def run_case(name: str, work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    entities = prepare_setup("dkn", "ml-100k", "DKN").inputs["entities"]
    directory = Path(read_record(entities)["inputs"]["subgraph"])
    epochs = 4 if quick else PEER_EPOCHS
    _, triples, test_triples = _load_triples(directory)
    np.savez(work_directory / "triples.npz", train=triples, test=test_triples)
    settings = PEER_SETTINGS[name] | PEER_OPTIMIZER
    peer_result = call_peer(
        "pykeen", "graphs:record_curve", work_directory, name, SIZE, epochs, settings
    )
    goal = GOAL_FRACTION * max(mrr for _, mrr in peer_result.return_value)
    recproof_result = call_in_subprocess(time_to_goal, name, directory, goal)
    yield ResultRow(
        "pykeen",
        Measurement(
            *next(point for point in peer_result.return_value if point[1] >= goal), peer_result.mb
        ),
        Measurement(*recproof_result.return_value, recproof_result.mb),
        "validation mrr",
        f"ml-100k's graph: training time to {GOAL_FRACTION:.0%} of the peer's best filtered MRR in "
        f"{epochs} epochs ({goal:.3f})"
        + "; NOT REACHED by recproof"
        * (recproof_result.return_value[0] is None),
        TARGET,
    )
