"""Top-n ranks and metrics, against their definitions and scikit-learn."""

from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from recproof.evaluation.list_metrics import compute_list_metric
from recproof.evaluation.list_ranks import MAX_LINEAR_TARGETS, TargetRanks, rank_target_lists

METRICS = ("recall", "precision", "ndcg", "map", "hr")


def rank_lists(scores, target_lists):
    lengths = list(map(len, target_lists))
    items, users = np.concatenate(target_lists), np.arange(len(lengths)).repeat(lengths)
    ranks = rank_target_lists(np.array(scores, np.float32), items, np.cumsum([0, *lengths]))
    return TargetRanks.from_rows(users, items, ranks)


def compute_textbook_metrics(ranking, targets, cutoff):
    hits = np.isin(ranking[:cutoff], targets)
    ranks, target_count = np.flatnonzero(hits) + 1, len(set(targets))
    ideal_ranks = np.arange(min(cutoff, target_count)) + 1
    return [
        hits.sum() / target_count,
        hits.sum() / cutoff,
        (1 / np.log2(ranks + 1)).sum() / (1 / np.log2(ideal_ranks + 1)).sum(),
        (np.arange(1, len(ranks) + 1) / ranks).sum() / len(ideal_ranks),
        hits.any(),
    ]


@pytest.mark.parametrize("cutoff", [1, 2, 3, 300])
def test_metrics_equal_the_mean_over_all_orders_of_ties(cutoff):
    rng = np.random.default_rng(cutoff)
    scores = rng.choice([-np.inf, 0, 1, 1, 2], (30, 5))
    # Targets can repeat, and can be hidden.
    target_lists = [rng.integers(5, size=rng.integers(1, 6)) for _ in scores]
    expected = []
    for row, targets in zip(scores, target_lists, strict=True):
        orders = permutations(np.flatnonzero(row > -np.inf))
        rankings = [sorted(order, key=lambda item, row=row: -row[item]) for order in orders]
        expected.append(
            np.mean([compute_textbook_metrics(r, targets, cutoff) for r in rankings], 0)
        )
    ranks = rank_lists(scores, target_lists)
    actual = np.transpose([compute_list_metric(ranks, f"{name}@{cutoff}") for name in METRICS])
    np.testing.assert_allclose(actual, expected, atol=1e-12)


@pytest.mark.parametrize("target_count", [7, MAX_LINEAR_TARGETS + 1])
def test_ndcg_equals_scikit_learn(target_count):
    rng = np.random.default_rng(0)
    scores, relevance = rng.integers(200, size=(6, 1500)), np.zeros((6, 1500))
    target_lists = [rng.choice(1500, target_count, replace=False) for _ in scores]
    np.put_along_axis(relevance, np.array(target_lists), 1, axis=1)
    actual = compute_list_metric(rank_lists(scores, target_lists), "ndcg@300").mean()
    assert actual == pytest.approx(ndcg_score(relevance, scores, k=300))


def test_constant_scores_give_the_chance_level():
    ranks = rank_lists(np.zeros((1, 1000)), [[1, 2]])
    assert compute_list_metric(ranks, "recall@10") == pytest.approx([0.01])
    assert compute_list_metric(ranks, "hr@10") == pytest.approx([1 - 0.99 * 989 / 999])
