"""DKN on planted news and against its textbook form, and the click task on logs."""

import numpy as np
import pytest
import textbook
import torch
from sklearn import metrics as sklearn
from splits import create_news_split

from recproof.data.splitting.storage import read_partition
from recproof.evaluation.losses import compute_auc
from recproof.evaluation.metrics import compute_f1
from recproof.models.click.dkn import Settings
from recproof.models.registry import get_settings_class
from recproof.tasks.click.evaluation import compute_impression_scores
from recproof.tasks.click.runtime import TASK as CLICK_TASK
from recproof.testing.runs import predict_test_rows, train_model

SMALL = {"word_size": 16, "entity_size": 16, "filters": 16, "windows": 2, "hidden": [64]}
SMALL |= {"attention_size": 16, "learning_rate": 0.003, "epochs": 25, "patience": 8}


@pytest.fixture(scope="module")
def bing(tmp_path_factory):
    return create_news_split(
        tmp_path_factory.mktemp("bing"), "bing", users=80, items=2000, rows=4000
    )


@pytest.fixture(scope="module")
def mind(tmp_path_factory):
    return create_news_split(tmp_path_factory.mktemp("mind"), "mind", users=30, items=60, rows=1800)


@pytest.fixture(scope="module")
def dkn(bing):
    return train_model(Settings(**SMALL, train_words=False), bing)


def compute_test_auc(run):
    return compute_auc(CLICK_TASK.load_y_true(run.split, "test"), predict_test_rows(run))


@pytest.mark.slow
def test_knowledge_wins_where_only_the_graph_joins_titles(dkn, bing):
    plain = train_model(Settings(**SMALL, train_words=False, entities=False, context=False), bing)
    assert compute_test_auc(dkn) > compute_test_auc(plain) + 0.15


@pytest.mark.slow
def test_attention_changes_with_the_candidate(dkn, monkeypatch):
    # The trained attention is nearly uniform, and its weights are stored in 16 bits.
    score_layer = dkn.model.network.H.score
    monkeypatch.setattr(score_layer, "weight", torch.nn.Parameter(100 * score_layer.weight))
    queries = dkn.load_queries("test").take([-1] * 30)
    queries.item[:] = dkn.load_queries("test").item[:30]
    weights = dkn.model.compute_evidence(queries)["attention"].to_pylist()
    weights = np.array([row for row in weights if len(row) == len(weights[0])], float)
    np.testing.assert_allclose(weights.sum(1), 1, atol=0.01)
    # If H were linear, the candidate would cancel in the softmax and leave no difference.
    assert np.abs(weights - weights[0]).sum(1).max() > 0.01


@pytest.mark.parametrize("mapping", ["tanh", "linear", "none"])
def test_equals_the_form_that_encodes_every_title_of_every_row(bing, mapping):
    model = train_model(
        Settings(**SMALL | {"epochs": 1, "windows": 6}, mapping=mapping), bing
    ).model
    samples = model.training_samples(np.arange(0, 400, 9))
    assert 0 in np.diff(samples.offsets)
    actual, plain = model.network(samples), textbook.run_dkn(model.network, samples)
    textbook.assert_same(actual, plain, list(model.network.parameters()))


def test_a_history_has_earlier_clicks_and_neither_the_candidate_nor_its_impression(mind):
    run = train_model(get_settings_class("dmf")(epochs=1, history=5), mind)
    partitions = [
        read_partition(mind, partition, "owner", "entry", "label", "time", "impression")
        for partition in ("train", "validation", "test")
    ]
    events = [row for partition in partitions for row in partition.to_pylist()]
    samples = run.model.create_sampler(run.load_queries("test"))(np.arange(len(partitions[2])))
    histories = np.split(samples.items[samples.history], samples.offsets[1:-1])
    repeats = 0
    for row, history in zip(partitions[2].to_pylist(), histories, strict=True):
        earlier_events = [
            e for e in events if e["owner"] == row["owner"] and e["time"] < row["time"]
        ]
        newest = [event["entry"] for event in earlier_events if event["label"] != 0][-5:]
        repeats += row["entry"] in newest
        assert history.tolist() == [item for item in newest if item != row["entry"]]
    assert repeats


def test_a_log_keeps_its_test_file_and_its_impressions_whole(mind):
    partitions = [
        read_partition(mind, partition, "time", "impression", "part").to_pandas()
        for partition in ("train", "validation", "test")
    ]
    assert [set(partition["part"]) for partition in partitions] == [{0}, {0}, {2}]
    assert not set(partitions[0]["impression"]) & set(partitions[1]["impression"])
    assert partitions[0]["time"].max() <= partitions[1]["time"].min()
    assert len(partitions[1]) == pytest.approx(0.1 * 0.8 * 1800, abs=6)


def test_f1_and_the_scores_within_impressions():
    rng = np.random.default_rng(0)
    y_true, predicted = (
        rng.permuted(np.tile([1.0, 1, *[0] * 10], (9, 1)), axis=1),
        rng.random((9, 12)),
    )
    assert compute_f1(y_true.ravel(), predicted.ravel()) == pytest.approx(
        sklearn.f1_score(y_true.ravel(), predicted.ravel() >= 0.5)
    )
    ranks = (-predicted).argsort(1).argsort(1) + 1
    assert compute_impression_scores(
        y_true.ravel(), predicted.ravel(), np.arange(9).repeat(12)
    ) == pytest.approx(
        {
            "impression-auc": np.mean(
                list(map(sklearn.roc_auc_score, y_true, predicted, strict=True))
            ),
            "mrr": (y_true / ranks).sum() / y_true.sum(),
            "ndcg@5": sklearn.ndcg_score(y_true, predicted, k=5),
            "ndcg@10": sklearn.ndcg_score(y_true, predicted, k=10),
        }
    )
