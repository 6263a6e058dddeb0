"""The click task's kernels, compared with their reference implementations."""

import numpy as np
import pyarrow as pa
import pytest
import textbook
import torch
from hypothesis import given
from hypothesis import strategies as st
from textbook import assert_same

from recproof.data.events import compute_offsets
from recproof.models.layers import history_attention, ragged
from recproof.models.layers.item_features import Features, ItemEmbedding

LENGTHS = st.lists(st.integers(0, 6), min_size=1, max_size=5).filter(sum)


def generate_lists(lengths):
    torch.manual_seed(0)
    return np.random.default_rng(0).integers(7, size=sum(lengths)), compute_offsets(
        np.array(lengths)
    )


@pytest.mark.parametrize("add", [ragged.sum_weighted_rows, ragged.sum_with_torch])
@given(lengths=LENGTHS)
def test_weighted_sums(add, lengths):
    rows, offsets = generate_lists(lengths)
    table = torch.randn(7, 3, requires_grad=True)
    weights = torch.randn(len(rows), requires_grad=True)
    expected = torch.stack(
        [rows_slice.sum(0) for rows_slice in (table[rows] * weights[:, None]).split(lengths)]
    )
    assert_same(add(table, rows, weights, offsets), expected, [table, weights])


@pytest.mark.parametrize("on_cpu", [True, False])
@given(lengths=LENGTHS)
def test_attention_over_histories(on_cpu, lengths):
    history, offsets = generate_lists(lengths)
    layer = history_attention.HistoryAttention(5, 4)
    q, items = (torch.randn(rows, 5, requires_grad=True) for rows in (len(lengths), 7))
    with pytest.MonkeyPatch.context() as patch:
        if not on_cpu:
            patch.setattr(history_attention.Attention, "apply", history_attention.attend_with_torch)
        actual = layer(q, items, history, offsets)
    expected = textbook.compute_history_attention(layer, q, items[history].split(lengths))
    assert_same(actual, expected, [q, items, *layer.parameters()])


def test_an_items_fields_are_its_id_the_mean_of_its_tags_and_its_scaled_number():
    catalogue = pa.table(
        {
            "item": [None, "a", "b", "new"],
            "tags:genres": [None, ["x", "y"], ["y"], ["x", "never seen"]],
            "number:year": [None, 1990.0, 2000.0, 1e9],
        }
    )
    layer = ItemEmbedding(Features.from_catalogue(catalogue, known_count=3), size=2, scale=1)
    (a, b, x, y, year), none = layer.table, torch.zeros(2)
    expected = [[none] * 3, [a, (x + y) / 2, -year / 2], [b, y, year / 2], [none, x, year]]
    torch.testing.assert_close(layer(np.arange(4)), torch.stack(list(map(torch.cat, expected))))
