"""PyKEEN's translation models, and their filtered MRR as time passes."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import torch
from pykeen.models import model_resolver
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory

from benchmarks.timing import measure_cpu_seconds

CHECK_EVERY = 4


def project_entities(name: str, model: Any, relation: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the projected entities and the translation. PyKEEN's evaluator is slower."""
    e, *others = (representation() for representation in model.entity_representations)
    r, *more = (representation()[relation] for representation in model.relation_representations)
    if name == "transh":
        e, r = e - (e @ r)[:, None] * r, more[0]
    elif name == "transd":
        e = e + (e * others[0]).sum(1)[:, None] * more[0]
        e = e / e.norm(model.interaction.p, dim=1, keepdim=True).clamp(min=1)
    return e, r


@torch.no_grad()
def compute_filtered_mrr(
    name: str, model: Any, known: np.ndarray, test_triples: np.ndarray
) -> float:
    others, ranks = defaultdict(list), []
    for h, r, t in known.tolist():
        others[0, h, r].append(t)
        others[2, t, r].append(h)
    for relation in np.unique(test_triples[:, 1]):
        (e, r), queries = (
            project_entities(name, model, relation),
            test_triples[test_triples[:, 1] == relation],
        )
        for source, target, shift in ((0, 2, r), (2, 0, -r)):
            distances = torch.cdist(e[queries[:, source]] + shift, e, model.interaction.p)
            target_distances = distances[np.arange(len(queries)), queries[:, target]]
            power = model.interaction.p if model.interaction.power_norm else 1
            expected = -model.score_hrt(torch.from_numpy(queries))[:, 0]
            torch.testing.assert_close(target_distances**power, expected, atol=1e-2, rtol=1e-2)
            for row, entity in enumerate(queries[:, source]):
                distances[row, others[source, entity, relation]] = torch.inf
            ranks.append(1 + (distances < target_distances[:, None]).sum(1))
    return float(torch.cat(ranks).reciprocal().mean())


def record_curve(
    name: str, size: int, epochs: int, settings: dict[str, Any]
) -> list[tuple[float, float]]:
    triples, test_triples = map(np.load("triples.npz").get, ("train", "test"))
    known = np.concatenate([triples, test_triples])
    factory = CoreTriplesFactory.create(torch.from_numpy(triples))
    model_options = {"relation_dim": size} if name == "transd" else {}

    def create_training() -> tuple[Any, Any]:
        model = model_resolver.make(
            name,
            triples_factory=factory,
            embedding_dim=size,
            loss_kwargs={"margin": settings["margin"]},
            loss="marginranking",
            random_seed=0,
            **model_options,
        )
        loop = SLCWATrainingLoop(
            model=model,
            triples_factory=factory,
            optimizer="adam",
            optimizer_kwargs={"lr": settings["rate"], "fused": True},
            automatic_memory_optimization=False,
        )
        return model, partial(
            loop.train, factory, batch_size=settings["batch_size"], use_tqdm=False
        )

    # A warm-up epoch, as on recproof's side.
    create_training()[1](1)
    (model, train), points, seconds = create_training(), [], 0.0
    for epoch in range(CHECK_EVERY, epochs + 1, CHECK_EVERY):
        seconds += measure_cpu_seconds(partial(train, epoch, continue_training=bool(points)))
        points.append((seconds, compute_filtered_mrr(name, model.eval(), known, test_triples)))
    return points
