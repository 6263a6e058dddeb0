"""Cornac's HFT."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from cornac import data, models

from benchmarks.timing import measure_cpu_seconds

# Epochs, gradient steps per epoch and the L2 penalty.
GRID = [(1, 5, 0.001), (1, 5, 5), (1, 15, 5), (3, 5, 30)]
# The CPU seconds of a fit, and its predictions for each held-out partition.
Trial = tuple[float, dict[str, list[float]]]


def _build_dataset(train: dict[str, list[Any]], vocabulary: int) -> data.Dataset:
    ratings = list(zip(train["user"], train["item"], train["rating"], strict=True))
    rows, documents = data.Dataset.from_uir(ratings, seed=0), defaultdict(list)
    # This is built lazily, which would count towards the first fit.
    _ = rows.matrix
    for item, text in zip(train["item"], train["text"], strict=True):
        documents[item].append(text)
    words = data.TextModality(
        [" ".join(texts) for texts in documents.values()],
        list(documents),
        data.text.BaseTokenizer(stop_words="english"),
        max_vocab=vocabulary,
    )
    rows.add_modalities(item_text=words.build(id_map=rows.iid_map))
    return rows


def run_trials(settings: dict[str, Any], quick: bool) -> list[Trial]:
    partitions = json.loads(Path("split.json").read_text())
    rows = _build_dataset(partitions.pop("train"), settings["vocabulary"])

    def predict_rating(model: Any, user: int, item: int) -> float:
        u, i = rows.uid_map.get(user), rows.iid_map.get(item)
        if u is not None and i is not None:
            return float(model.score(u, i))
        # Cornac cannot score an unknown user or item, so use the bias of the known one.
        bias = model.beta_u[u] if u is not None else model.beta_i[i] if i is not None else 0
        return float(rows.global_mean + bias)

    def run_trial(epochs: int, steps: int, penalty: float) -> Trial:
        model = models.HFT(
            k=settings["factors"],
            vocab_size=rows.item_text.vocab.size,
            max_iter=epochs,
            grad_iter=steps,
            l2_reg=penalty,
            verbose=False,
            seed=0,
        )
        return measure_cpu_seconds(lambda: model.fit(rows)), {
            name: [predict_rating(model, *pair) for pair in zip(*columns.values(), strict=True)]
            for name, columns in partitions.items()
        }

    # A warm-up fit, as on recproof's side.
    run_trial(1, 1, 0)
    return [run_trial(*values) for values in GRID[: 2 if quick else None]]
