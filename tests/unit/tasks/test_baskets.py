"""Rows of one user with one timestamp are not each other's history."""

import numpy as np
import pandas as pd
import pytest
import torch
from splits import clean_custom_rows

from recproof.core.errors import RecproofError
from recproof.data.events import Timeline
from recproof.data.sample_splits import make_split
from recproof.data.splitting.storage import read_partition
from recproof.evaluation.ranking_metrics import compute_ranking_metric
from recproof.models.next_item.cities.contexts import Contexts
from recproof.models.next_item.sdiv.classes import Labels
from recproof.models.registry import get_settings_class
from recproof.models.runs import Run
from recproof.tasks.click.runtime import TASK as CLICK_TASK
from recproof.tasks.next_item import Histories
from recproof.tasks.next_item.runtime import TASK as NEXT_ITEM_TASK
from recproof.testing.runs import train_model
from recproof.training.cuda_graphs import send_batch

PARTITIONS = ("train", "validation", "test")
ORDERS = ("last", "time", "global", "random")


def generate_kit_orders(user_count=300, order_count=6, kit_count=300):
    """Each order is a random kit of two items, so no history predicts it."""
    rng = np.random.default_rng(0)
    rows = [
        (f"u{user}", f"kit{kit}-{half}", 1_600_000_000 + 86_400 * day)
        for user in range(user_count)
        for day, kit in enumerate(rng.choice(kit_count, order_count, replace=False))
        for half in "ab"
    ]
    return pd.DataFrame(rows, columns=["user", "item", "time"])


def generate_baskets():
    """Baskets of 1 to 7 items. An item's id is `user:day:index`."""
    rng = np.random.default_rng(0)
    rows = [
        (f"u{user}", f"{user}:{day}:{index}", rng.integers(1, 6), 1_600_000_000 + 86_400 * day)
        for user in range(8)
        for day in range(10)
        for index in range(rng.integers(1, 8))
    ]
    return pd.DataFrame(rows, columns=["user", "item", "rating", "time"])


def parse_days(training):
    return np.array(
        [-1] + [int(i.split(":")[1]) for i in training.catalogue["item"].to_pylist()[1:]]
    )


@pytest.fixture(scope="module")
def basket_split(tmp_path_factory):
    table = clean_custom_rows("next_item", generate_baskets()).table
    directory = tmp_path_factory.mktemp("baskets")
    return make_split(directory, table, order="last", negatives=5, new_items=0.2)


@pytest.mark.parametrize("order", [*ORDERS, "files"])
def test_fomc_matches_random_ranking_on_random_kits(tmp_path, order):
    rows, test = generate_kit_orders(), None
    if order == "files":
        # The test file has one half of each last kit, and the training file has the other.
        test = rows.groupby("user").tail(1)
        rows, order = rows.drop(test.index), "last"
    table = clean_custom_rows("next_item", rows, test=test).table
    run = train_model(
        get_settings_class("fomc")(), make_split(tmp_path, table, order=order, negatives=5)
    )
    ranks = run.predict(run.load_queries("test"))
    hit_rate = compute_ranking_metric(ranks["full:above"], ranks["full:tied"], "hr@10").mean()
    assert hit_rate == pytest.approx(10 / 590, abs=0.025)


@pytest.mark.parametrize("task", ["click", "next_item"])
@pytest.mark.parametrize("order", [*ORDERS, "files", "in-order"])
def test_history_is_exactly_the_earlier_events(tmp_path, task, order):
    rows, options = generate_baskets(), {"in_order": order == "in-order"}
    if order == "files":
        options["test"] = rows.sample(20, random_state=0)
        rows = rows.drop(options["test"].index)
    table = clean_custom_rows(task, rows, **options).table
    split = make_split(tmp_path, table, order=order if order in ORDERS else "time", negatives=5)
    frames = [
        read_partition(split, name, "owner", "time", "entry").to_pandas() for name in PARTITIONS
    ]
    baskets = pd.concat(frame[["owner", "time"]].drop_duplicates() for frame in frames)
    assert not baskets.duplicated().any()
    for index, partition in enumerate(PARTITIONS):
        if task == "click":
            queries = CLICK_TASK.load_queries(split, partition)
            histories = Histories(queries.event_item, queries.start, queries.end)
        elif partition == "train":
            training, timeline = (
                NEXT_ITEM_TASK.load_training_data(split),
                Timeline.from_split(split, "train"),
            )
            histories = Histories(training.users.items, timeline.start, training.basket_start)
            histories = histories.take(timeline.row_indices)
        else:
            histories = NEXT_ITEM_TASK.load_queries(split, partition).histories
        user_indices, times, items = pd.concat(frames[: index + 1]).to_numpy().T
        for row, start, end in zip(
            frames[index].itertuples(), histories.start, histories.end, strict=True
        ):
            expected = items[(user_indices == row.owner) & (times < row.time)]
            assert sorted(histories.items[start:end]) == sorted(expected)


def test_last_split_tests_the_whole_last_basket_without_its_items_as_negatives(basket_split):
    days = parse_days(NEXT_ITEM_TASK.load_training_data(basket_split))
    queries, rows = NEXT_ITEM_TASK.load_queries(basket_split, "test"), generate_baskets()
    assert days[queries.targets].tolist() == [9] * (rows["time"] == rows["time"].max()).sum()
    for target_end, negatives in zip(queries.histories.end, queries.negatives, strict=True):
        assert not np.isin(negatives, queries.targets[queries.histories.end == target_end]).any()


@pytest.mark.parametrize("length", [3, 50])
def test_causal_encoder_predicts_each_item_once_from_earlier_baskets(basket_split, length):
    run = Run(get_settings_class("sasrec")(length=length), {"split": basket_split}, 0)
    training, days = run.training, parse_days(run.training)
    examples = run.model.network.encoder.build_examples(
        run.model.windows, training.basket_start, run.rng
    )
    later = np.flatnonzero(~np.isin(training.basket_start, training.users.start))
    expected = zip(*training.users.items[[training.basket_start[later] - 1, later]], strict=True)
    last_inputs = examples.items[examples.state_indices]
    assert sorted(zip(last_inputs, examples.targets, strict=True)) == sorted(expected)
    assert (days[last_inputs] < days[examples.targets]).all()


@pytest.mark.parametrize("length", [3, 50])
def test_bert4rec_masks_whole_baskets(basket_split, length):
    run = Run(get_settings_class("bert4rec")(length=length), {"split": basket_split}, 0)
    items, offsets, state_indices, targets = run.model.network.encoder.build_examples(
        run.model.windows, run.training.basket_start, run.rng
    )
    days = parse_days(run.training)
    assert len(targets) > len(set(state_indices)) >= len(offsets) - 1
    for index, target in zip(state_indices, targets, strict=True):
        window = np.searchsorted(offsets, index, "right") - 1
        inputs = np.arange(offsets[window], offsets[window + 1])
        assert inputs[days[items[inputs]] == days[target]].tolist() == [index]


@pytest.mark.parametrize("name", ["bert4rec", "gru4rec", "sasrec"])
def test_padded_loss_equals_ragged_loss_with_baskets(basket_split, name):
    settings, rows = get_settings_class(name)(length=5, dropout=0), np.arange(20)
    ragged, padded = (Run(settings, {"split": basket_split}, 0).model for _ in range(2))
    batch = send_batch(padded.padded_loss.collate(rows), torch.device("cpu"))
    losses = (padded.padded_loss.compute(batch), ragged.loss(rows))
    actual, expected = (
        [loss, torch.autograd.grad(loss, model.network.table)[0].to_dense()]
        for loss, model in zip(losses, (padded, ragged), strict=True)
    )
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=1e-4)


def test_cities_contexts_exclude_the_basket_for_known_and_new_items(basket_split):
    training = NEXT_ITEM_TASK.load_training_data(basket_split)
    contexts, days = Contexts.from_sequences(training, 4, 4, 9), parse_days(training)
    assert contexts.counts[: training.known].any() and contexts.counts[training.known :].any()
    indices = np.arange(len(contexts.center_items))
    sides = [*contexts.get_sides(indices), contexts.join_sides(indices)]
    for side, compare in zip(sides, (np.less, np.greater, np.not_equal), strict=True):
        items, offsets = side.joined()
        assert compare(days[items], days[contexts.center_items].repeat(np.diff(offsets))).all()
    assert len(sides[2].items) == len(sides[0].items) + len(sides[1].items)


def test_sdiv_labels_come_from_later_baskets():
    users = Histories(np.array([0, 1, 3, 2, 4]), np.array([0]), np.array([5]))
    labels = Labels.from_histories(users, np.array([0, 0, 0, 3, 3]), np.arange(5) < 3, np.arange(5))
    assert labels.lists[:, :2].tolist() == [[-1, -1], [2, 4], [-1, -1]]


def test_single_timestamp_error_names_options_that_work(tmp_path):
    rows = generate_baskets().assign(time=1_600_000_000)
    with pytest.raises(
        RecproofError, match=r"only 8 baskets.*--split global.*--time none.*--in-order"
    ):
        make_split(tmp_path, clean_custom_rows("click", rows).table, order="time")
    table = clean_custom_rows("click", rows).table
    assert len(read_partition(make_split(tmp_path, table, order="global"), "test", "row")) > 0
    table = clean_custom_rows("click", rows, time="none", in_order=True).table
    assert len(read_partition(make_split(tmp_path, table, order="last"), "test", "row")) == 8
