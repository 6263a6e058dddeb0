"""The evidence for one prediction, for the models that have an explainer."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from recproof.data.contexts import UNK
from recproof.serving.user_histories import UserHistories

MAX_EVIDENCE_COUNT, WORDS_AROUND, ITEMS_AROUND = 10, 2, 3


class Evidence(NamedTuple):
    """A row of `Trained.explain`, whose columns have these names."""

    kind: str
    evidence: str
    weight: float


def _explain_context_attention(
    run: Any, query: Any, item: int, user_histories: UserHistories
) -> Iterator[Evidence]:
    weights = run.model.compute_evidence(query).values()
    contexts = zip(user_histories.contexts.items(), query.contexts[0], weights, strict=True)
    for (name, values), value_index, weight in contexts:
        yield Evidence(
            "attention to a context", f"{name} = {values[value_index] or UNK}", weight[0]
        )


def _explain_history_attention(
    run: Any, query: Any, item: int, user_histories: UserHistories
) -> Iterator[Evidence]:
    columns = run.model.compute_evidence(query)
    events, weights = (columns[name].values.to_numpy() for name in ("attended", "attention"))
    for event, weight in zip(events, weights, strict=True):
        name, rating = (
            user_histories.get_item_name(query.event_item[event]),
            query.event_rating[event],
        )
        rating_text = "" if np.isnan(rating) else f", rated {rating:g}"
        yield Evidence("attention to an earlier item", name + rating_text, weight)


def _explain_review_phrases(
    run: Any, query: Any, item: int, user_histories: UserHistories
) -> Iterator[Evidence]:
    """A window's weight is value times gradient, summed over the filters that it wins."""
    import torch

    model = run.model
    network, sides = model.network.eval(), (query.user, query.item)
    text_sides = [side for side in range(2) if hasattr(network.towers[side], "read")]
    encoded, features = [model.encode_ids(side, sides[side]) for side in range(2)], {}
    documents = {side: model.documents[side].join_reviews(sides[side]) for side in text_sides}
    for side in text_sides:
        features[side] = network.towers[side].read(documents[side]).detach().requires_grad_()
        encoded[side] = network.towers[side].dense(features[side]).relu()
    network(*encoded).sum().backward()
    for side in text_sides:
        tokens, reader = documents[side].tokens, network.towers[side].read
        kernel = reader.cnn.kernels[0].detach()
        if len(tokens) < len(kernel):
            continue
        vectors = reader.words.detach()[torch.from_numpy(tokens).long()]
        starts = torch.conv1d(vectors.T, kernel.permute(1, 2, 0)).argmax(1).numpy()
        contributions = run.target_unit * np.bincount(
            starts, (features[side] * features[side].grad).detach().numpy()[0]
        )
        evidence_type = f"stars from the {('user', 'item')[side]}'s reviews"
        for start in np.flatnonzero(contributions):
            window = tokens[max(start - WORDS_AROUND, 0) : start + len(kernel) + WORDS_AROUND]
            yield Evidence(
                evidence_type, " ".join(model.corpus.words[n] for n in window), contributions[start]
            )


def _explain_item_contexts(
    run: Any, query: Any, item: int, user_histories: UserHistories
) -> Iterator[Evidence]:
    model = run.model
    state = model.compute_states(query)[0]
    if item not in model.inferred:
        score = float(model.get_cached(model.build_item_table)[item] @ state)
        yield Evidence("score", "it is no tail item, so it keeps the backbone's vector", score)
        return
    contexts, _ = model.contexts.select_all(np.array([item]))
    model.network.eval()
    scores = model.infer_vectors(contexts, np.arange(len(contexts) + 1)).detach() @ state
    left, right = model.contexts.get_sides(contexts)
    for n, score in enumerate(scores.tolist()):
        before = left.items[left.start[n] : left.end[n]][-ITEMS_AROUND:]
        after = right.items[right.start[n] : right.end[n]][:ITEMS_AROUND]
        names = [
            *map(user_histories.get_item_name, before),
            "[this item]",
            *map(user_histories.get_item_name, after),
        ]
        yield Evidence("score from this context alone", " > ".join(names), score)


EXPLAINERS: dict[str, Callable[[Any, Any, int, UserHistories], Iterator[Evidence]]] = {
    "ccann": _explain_context_attention,
    "pmn": _explain_history_attention,
    "dkn": _explain_history_attention,
    "deepconn": _explain_review_phrases,
    "cities": _explain_item_contexts,
}


def select_strongest(evidence: Iterator[Evidence]) -> list[Evidence]:
    """Return the evidence of each type with the largest absolute weights."""
    by_type: dict[str, list[Evidence]] = {}
    for record in sorted(evidence, key=lambda record: (record.kind, -abs(record.weight))):
        by_type.setdefault(record.kind, []).append(record._replace(weight=float(record.weight)))
    return [record for group in by_type.values() for record in group[:MAX_EVIDENCE_COUNT]]
