"""Reranking, the shifted backbone and S-Div, and the metric that a shift cannot change."""

import numpy as np
import pytest
from model_cases import create_case

from recproof.data.sample_splits import create_journeys_split
from recproof.data.splitting.popularity import is_tail
from recproof.stages.train import write_run
from recproof.tasks.next_item.evaluation import compute_scores


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return create_journeys_split(tmp_path_factory.mktemp("journeys"), {})


def compute_test_scores(run, directory):
    directory.mkdir()
    write_run(run, directory)
    return {
        (score.protocol, score.slice, score.metric): score.value
        for score, _ in compute_scores(run.split, "test", directory)
    }


def test_reranking_orders_each_protocols_best_candidates_by_popularity(split):
    run = create_case("reranking", backbone="gru4rec", pool=5).train_model(split)
    queries, popularity = run.load_queries("test"), run.training.popularity
    scores, ranks = run.model.backbone.predict(queries.histories), run.predict(queries)
    for index, protocol in enumerate(("paper", "uniform")):
        for row, target in enumerate(queries.targets):
            if not popularity[target]:
                continue
            items = {target, *queries.negatives[row, index]} - {0}
            items = sorted(items, key=lambda item: -scores[row, item])
            items[:5] = sorted(items[:5], key=popularity.__getitem__)
            assert ranks[f"{protocol}:above"][row] == items.index(target)


def test_shift_lifts_tail_hits_but_not_auc_within_tail(split, tmp_path):
    runs = [
        create_case(
            "shift", backbone="gru4rec", tail_shift=shift, popularity_penalty=0
        ).train_model(split)
        for shift in (0, 4)
    ]
    plain, shifted = (compute_test_scores(run, tmp_path / str(n)) for n, run in enumerate(runs))
    assert shifted["paper", "tail", "hr@10"] > plain["paper", "tail", "hr@10"] + 0.2
    queries, in_tail = runs[0].load_queries("test"), is_tail(runs[0].training.popularity, 0.8)
    scores, aucs = runs[0].compute_outputs(queries.histories), []
    for row in np.flatnonzero(in_tail[queries.targets]):
        negatives = [item for item in queries.negatives[row, 1] if item and in_tail[item]]
        differences = scores[row, queries.targets[row]] - scores[row, negatives]
        aucs.append(np.mean(np.sign(differences)) / 2 + 0.5)
    for values in (plain, shifted):
        assert values["uniform", "tail", "tail-auc"] == pytest.approx(np.mean(aucs), abs=1e-3)


def test_control_is_selected_under_its_protocol(split):
    def compute_loss(protocol, penalty):
        values = {"tuned_for": protocol, "popularity_penalty": penalty, "tail_shift": 0}
        return (
            create_case("shift", backbone="gru4rec", **values)
            .train_model(split)
            .create_validator()()
        )

    assert compute_loss("paper", 0.7) < compute_loss("paper", 0)
    assert compute_loss("full", 0.7) > compute_loss("full", 0)


def test_sdiv_gives_each_tail_item_the_score_of_its_cluster(split):
    run = create_case("sdiv", epochs=1).train_model(split)
    scores = run.compute_outputs(run.load_queries("test").histories.take(slice(20)))
    known_scores = scores[:, run.training.popularity > 0]
    assert (known_scores.min(1) > scores[:, 0]).all()
    assert np.unique(known_scores, axis=1).shape[1] == len(run.model.class_items)
