"""What can be shown of the GPU's path without one."""

import threading
from contextlib import chdir
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from recproof.comparison.device_check import check_models, plan_torch_jobs
from recproof.core.artifacts import RECORD, write_record
from recproof.models.device_ranking import rank_lists_on_device, rank_on_device
from recproof.models.placement import select_device
from recproof.models.registry import get_settings_class
from recproof.models.runs import Run
from recproof.tasks.next_item import Histories, Queries
from recproof.tasks.next_item.runtime import TASK as NEXT_ITEM_TASK
from recproof.tasks.top_n import runtime as top_n
from recproof.tasks.user_items import UserItems
from recproof.training.cuda_graphs import round_up_size, send_batch
from recproof.training.devices import use_reproducible_arithmetic
from recproof.workflow.gpus import GpuSlots


@pytest.fixture(scope="module")
def job_workspace(tmp_path_factory):
    """Each torch model's training job, with the working directory at its inputs."""
    with chdir(tmp_path_factory.mktemp("jobs")):
        yield {job.settings.name: job for job in plan_torch_jobs([], 1)}


@pytest.mark.filterwarnings("ignore:.*copying from a non-meta")
def test_no_step_reads_a_value_back_from_its_device(job_workspace):
    """The meta device has no values and mixes with no other, so either fault raises here."""
    stepped = set()
    for job in job_workspace.values():
        model = Run(job.settings.model, job.inputs, 0, "meta").model
        if job.settings.name in ("reranking", "shift"):  # They only predict.
            continue
        loss = (getattr(model, "compute_batch_loss", None) or model.loss)(np.arange(8))
        model.trainer.optimizer.take_step(loss)
        assert loss.device == torch.device("meta")
        stepped.add(job.settings.name)
    assert stepped >= {"deepconn", "ccann", "pmn", "dkn", "bert4rec", "gru4rec", "cities"}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        *[(name, {}) for name in ("bert4rec", "sasrec", "gru4rec", "deepconn", "dkn", "kpcnn")],
        ("sasrec", {"softmax": "sampled", "negatives": 20}),
        ("bert4rec", {"softmax": "sampled", "negatives": 20}),
        ("deepconn", {"user_tower": "id", "train_words": True, "target_review": "training"}),
        ("dkn", {"attention": False}),
        ("nfm", {}),
        ("multvae", {"hidden": 16, "size": 8}),
    ],
)
def test_padded_batch_gives_the_ragged_loss_and_gradients(job_workspace, name, changes):
    job = job_workspace[name]
    settings, rows = job.settings.model.model_copy(update=changes), np.arange(5, 200, 6)
    ragged, padded = (Run(settings, job.inputs, 0).model for _ in range(2))
    batch = send_batch(padded.padded_loss.collate(rows), torch.device("cpu"))
    torch.manual_seed(0)
    actual = compute_gradients(padded, padded.padded_loss.compute(batch))
    torch.manual_seed(0)
    expected = compute_gradients(ragged, ragged.loss(rows))
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=1e-4)


def compute_gradients(model, loss):
    """The loss, each gradient, and the rows that a sparse optimiser would update."""
    gradients = torch.autograd.grad(loss, model.trainer.optimizer.weights, materialize_grads=True)
    used_rows = [gradient.coalesce().indices() for gradient in gradients if gradient.is_sparse]
    return [loss, *(gradient.to_dense() for gradient in gradients), *used_rows]


@given(size=st.integers(0, 10**7))
def test_padded_sizes_are_few_and_at_most_half_larger(size):
    padded = round_up_size(size)
    assert size <= padded <= max(16, 1.5 * size)
    assert padded.bit_count() <= 2


@given(seed=st.integers(0, 100), item_count=st.integers(2, 30), includes_repeats=st.booleans())
def test_ranking_in_torch_equals_the_hosts_with_ties_and_repeats(
    seed, item_count, includes_repeats
):
    rng = np.random.default_rng(seed)
    starts = np.arange(0, 60, 6)
    histories = Histories(rng.integers(1, item_count, 60), starts, starts + rng.integers(0, 6, 10))
    negatives = rng.integers(0, item_count, (10, 2, 5), np.int32)
    targets = rng.integers(1, item_count, 10)
    tail_masks = rng.random((2, item_count)) < 0.5
    queries = Queries(
        histories, negatives, targets, np.arange(10) != 3, includes_repeats, tail_masks
    )
    scores = rng.integers(0, 4, (9, item_count)).astype(np.float32)
    training = SimpleNamespace(popularity=np.ones(item_count))
    actual = rank_on_device(lambda _: torch.tensor(scores), item_count, queries)
    assert actual.tolist() == NEXT_ITEM_TASK.predict(lambda _: scores, queries, training).tolist()


@given(seed=st.integers(0, 100), item_count=st.integers(2, 30))
def test_list_ranking_in_torch_equals_the_hosts_with_ties_and_hidden_targets(seed, item_count):
    rng = np.random.default_rng(seed)
    hidden_items = top_n.Lists(rng.integers(1, item_count, 12), np.array([0, 5, 5, 12]))
    target_rows = top_n.Lists(rng.permutation(9)[:8], np.array([0, 1, 6, 8]))
    histories = UserItems(np.arange(3), np.zeros(4, int), *np.ones((3, 0)))
    queries = top_n.Queries(histories, hidden_items, target_rows, rng.integers(1, item_count, 9))
    scores = rng.integers(0, 4, (3, item_count)).astype(np.float32)
    training = SimpleNamespace(popularity=np.ones(item_count))
    actual = rank_lists_on_device(lambda _: torch.tensor(scores), item_count, queries)
    assert actual.tolist() == top_n.TASK.predict(lambda _: scores, queries, training).tolist()


def test_gpu_arithmetic_is_deterministic_float32_and_restored_afterwards():
    def get_flags():
        return torch.get_deterministic_debug_mode(), torch.backends.cudnn.rnn.fp32_precision

    default_flags = get_flags()
    with use_reproducible_arithmetic(torch.device("cuda")):
        assert get_flags() == (2, "ieee") != default_flags
    assert get_flags() == default_flags


def test_auto_leaves_a_small_job_on_the_cpu(tmp_path):
    settings = get_settings_class("sasrec")()
    for row_count, expected in [
        (settings.min_gpu_rows - 1, "cpu"),
        (settings.min_gpu_rows, "auto"),
    ]:
        write_record(tmp_path / RECORD, {"rows": {"train": row_count}})
        assert select_device("auto", settings, tmp_path) == expected
        assert select_device("cuda", settings, tmp_path) == "cuda"


def test_the_check_passes_the_cpu_against_itself():
    (check,) = check_models(["fm"], "cpu", 1)
    assert (check.label, check.output_error, check.loss_error, check.has_passed) == (
        "fm",
        0,
        0,
        True,
    )


def test_jobs_spread_over_the_gpus_and_wait_for_a_slot():
    slots, late = GpuSlots(lambda: 2, jobs_per_gpu=1), []

    def acquire_third_slot():
        with slots.acquire_device("auto") as device:
            late.append(device)

    blocked_thread = threading.Thread(target=acquire_third_slot)
    with slots.acquire_device("auto") as first:
        with slots.acquire_device("auto") as second:
            blocked_thread.start()
            blocked_thread.join(0.05)
            assert (first, second, late) == ("cuda:0", "cuda:1", [])
        blocked_thread.join()
    assert late == ["cuda:1"]


def test_without_a_gpu_no_job_waits():
    slots = GpuSlots(lambda: 0, jobs_per_gpu=1)
    with slots.acquire_device("auto") as first, slots.acquire_device("cuda") as second:
        assert (first, second) == ("auto", "cuda")
