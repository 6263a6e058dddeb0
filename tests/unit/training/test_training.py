import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from sklearn.metrics import mean_squared_error

from recproof.core.errors import RecproofError
from recproof.data.sample_splits import generate_review_table, make_split
from recproof.data.splitting.storage import read_partition
from recproof.models.rating import deepconn
from recproof.tasks.rating.evaluation import compute_scores
from recproof.testing.runs import train_model
from recproof.training.devices import resolve_device
from recproof.training.loop import run_training

TINY = {"word_size": 4, "kernels": 4, "factors": 4, "epochs": 2, "word_vectors": "random"}


class Counter:
    """Its one weight is the number of epochs that it has trained, changed in place."""

    def __init__(self):
        self.epochs = np.zeros(1, int)

    def train_epoch(self):
        self.epochs += 1
        return 1.0

    def get_weights(self):
        return {"epochs": self.epochs}

    def load_weights(self, weights):
        self.epochs = weights["epochs"]


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return make_split(
        tmp_path_factory.mktemp("split"), generate_review_table(users=200, items=100, rows=700)
    )


def test_stops_after_patience_and_restores_the_best_epoch():
    learner = Counter()
    history = run_training(learner, iter([5, 3, 4, 3, 1]).__next__, epochs=9, patience=2)
    assert (learner.epochs[0], history.best_epoch, len(history.curve), history.capped) == (
        2,
        2,
        4,
        False,
    )


def test_flags_a_run_still_improving_at_its_cap():
    assert run_training(Counter(), iter([5, 4, 3]).__next__, epochs=3, patience=2).capped


def test_a_run_that_has_converged_stops_and_is_not_flagged():
    history = run_training(
        Counter(), iter(1 + 1e-8 / np.arange(1, 20)).__next__, epochs=9, patience=2
    )
    assert (len(history.curve), history.capped) == (3, False)


def test_a_non_finite_loss_is_a_clear_failure(split):
    with pytest.raises(RecproofError, match=r"training loss is (nan|inf) in epoch 1"):
        train_model(deepconn.Settings(**TINY, learning_rate=1e30), split)


def test_the_seed_alone_decides_the_weights(split):
    def train_kernel(seed):
        torch.rand(seed + 1)
        before = torch.get_rng_state()
        weights = train_model(deepconn.Settings(**TINY), split, seed).model.get_weights()
        assert torch.equal(before, torch.get_rng_state())
        return weights["towers.0.read.cnn.kernels.0"]

    assert np.array_equal(train_kernel(1), train_kernel(1))
    assert not np.array_equal(train_kernel(1), train_kernel(2))


def test_auto_follows_the_machine_and_cuda_needs_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert resolve_device("auto").type == "cuda"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert resolve_device("auto").type == "cpu"
    with pytest.raises(RecproofError, match="finds no GPU"):
        resolve_device("cuda")


def test_scores_equal_scikit_learns_on_each_slice(split, tmp_path):
    rows = read_partition(split, "test", "user", "rating")
    rows = rows.append_column("prediction", [np.random.default_rng(0).uniform(1, 5, len(rows))])
    pq.write_table(rows, tmp_path / "test.parquet")
    scores = {(s.slice, s.metric): s for s, _ in compute_scores(split, "test", tmp_path)}
    frame = rows.to_pandas()
    history = frame.user.map(read_partition(split, "train", "user").to_pandas().user.value_counts())
    masks = {
        "all": frame.user >= 0,
        "users-2": history == 2,
        "cold-users": history <= 2,
        "warm-users": history > 2,
    }
    for name, mask in masks.items():
        expected = mean_squared_error(frame.rating[mask], frame.prediction[mask])
        assert scores[name, "mse"][2:4] == (pytest.approx(expected), mask.sum())
        assert scores[name, "rmse"].value == pytest.approx(expected**0.5)
