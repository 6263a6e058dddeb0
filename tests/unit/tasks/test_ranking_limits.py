"""Hidden targets, extreme scores and long histories in the next-item task."""

import numpy as np
import pandas as pd
import pytest
from splits import clean_custom_rows

from recproof.data.sample_splits import make_split
from recproof.data.splitting import candidates
from recproof.data.splitting.storage import read_partition
from recproof.evaluation.predictions import write_predictions
from recproof.evaluation.settings import COVERAGE
from recproof.models.registry import get_settings_class
from recproof.planning.rows import resolve_model
from recproof.tasks.next_item import runtime as next_item
from recproof.tasks.next_item.evaluation import compute_scores
from recproof.tasks.registry import get_task_spec
from recproof.testing.runs import train_model


def build_split(directory, sequences, **splitting):
    rows = [
        (f"u{user}", f"i{item}", 1_600_000_000 + index)
        for user, items in enumerate(sequences)
        for index, item in enumerate(items)
    ]
    table = clean_custom_rows("next_item", pd.DataFrame(rows, columns=["user", "item", "time"]))
    return make_split(directory, table.table, **{"order": "last", "negatives": 5} | splitting)


def evaluate_run(run):
    (directory := run.split / "run").mkdir(exist_ok=True)
    row_ids = read_partition(run.split, "test", "row")["row"]
    write_predictions(directory, "test", row_ids, run.predict(run.load_queries("test")), {})
    scores = (score for score, _ in compute_scores(run.split, "test", directory))
    return [score for score in scores if score.slice == "all" and score.metric != COVERAGE]


@pytest.mark.parametrize("name", ["pop", "spop"])
def test_hidden_target_scores_zero_under_every_full_ranking_metric(tmp_path, name):
    split = build_split(tmp_path, [[*range(6), *range(6)]] * 5)
    scores = evaluate_run(
        train_model(resolve_model(name, {}, name, task="next_item").settings, split)
    )
    assert {score.value for score in scores if score.protocol == "full"} == {0}


def test_sampled_protocols_rank_a_repeated_target(tmp_path):
    split = build_split(tmp_path, [[*range(start, start + 4)] * 2 for start in range(0, 40, 4)])
    scores = evaluate_run(train_model(get_settings_class("spop")(), split))
    assert {score.value for score in scores if score.protocol != "full"} == {1}


@pytest.mark.parametrize(("scale", "offset"), [(1e300, 0), (1e290, -1e300), (1e-300, 0), (1, 1e12)])
def test_float64_scores_keep_their_order(tmp_path, scale, offset):
    rng = np.random.default_rng(0)
    split = build_split(tmp_path, [rng.choice(40, 8, replace=False) for _ in range(30)])
    run = train_model(get_settings_class("pop")(served_task="next_item"), split)
    expected = run.predict(run.load_queries("test"))
    run.model.counts = run.model.counts.astype(np.float64) * scale + offset
    assert run.predict(run.load_queries("test")).tolist() == expected.tolist()


def test_long_history_has_a_bounded_target_count_and_chunk_size(tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_TARGETS_PER_USER", 10)
    monkeypatch.setattr(next_item, "CHUNK_EVENTS", 2000)
    split = build_split(tmp_path, [range(1000), range(50)], order="time")
    run = train_model(get_settings_class("pop")(served_task="next_item"), split)
    queries = run.load_queries("test")
    expected_rows = [*range(0, 100, 10), *range(100, 105)]
    assert np.flatnonzero(queries.is_scored).tolist() == expected_rows
    assert np.flatnonzero(queries.negatives.any((1, 2))).tolist() == expected_rows
    chunks = [chunk.histories.copy_events() for chunk in queries.iterate_chunks(256)]
    assert max(len(chunk.items) for chunk in chunks) <= 2000 + 1000
    assert {score.rows for score in evaluate_run(run)} == {15}


def test_negatives_follow_popularity_when_the_history_excludes_nearly_all_weight():
    weights, row_count = np.array([0, 100_000, 3, 1]), 2000
    bounds = np.zeros(row_count, np.int64), np.ones(row_count, np.int64)
    negatives = candidates._sample_negatives(
        weights, np.array([1]), *bounds, 1, np.random.default_rng(0)
    )
    assert np.bincount(negatives[:, 0]) / row_count == pytest.approx([0, 0, 0.75, 0.25], abs=0.03)


def test_select_extra_metrics_accepts_only_new_valid_cutoffs():
    names = ["ndcg@3", "hr@20", "hr@20", "hr@10", "hr@0", "hr@k", "coverage@5", "auc"]
    assert get_task_spec("next_item").select_extra_metrics(names) == ("hr@20", "ndcg@3")
    assert get_task_spec("rating").select_extra_metrics(names) == ()
