import numpy as np
import pytest
import textbook
import torch
from hypothesis import given
from hypothesis import strategies as st

from recproof.models.layers import text_cnn
from recproof.models.layers.factorization_machine import FactorizationMachine
from recproof.models.layers.text_cnn import select_texts
from recproof.models.rating.documents import Documents
from recproof.pretraining.corpus import Texts


def build_texts(lists):
    tokens = np.array([token for text in lists for token in text], np.int32)
    return Texts(tokens, np.cumsum([0, *map(len, lists)]))


def convert_to_lists(joined):
    return [tokens.tolist() for tokens in np.split(joined.tokens, joined.offsets[1:-1])]


@pytest.mark.parametrize("path", ["numba", "torch"])
@pytest.mark.parametrize("trains_words", [False, True])
@given(documents=st.lists(st.lists(st.integers(0, 11), max_size=15), min_size=1, max_size=6))
def test_text_cnn_equals_conv1d_in_outputs_and_gradients(path, trains_words, documents):
    torch.manual_seed(0)
    layer = text_cnn.TextCNN(word_size=5, filter_count=7, widths=[1, 3, 4])
    vectors = torch.randn(12, 5, requires_grad=trains_words)
    weights = [*layer.parameters(), vectors] if trains_words else list(layer.parameters())
    with pytest.MonkeyPatch.context() as patch:
        if path == "torch":
            patch.setattr(text_cnn, "uses_numba", lambda *_: False)
        actual = layer(build_texts(documents), vectors)
    expected = textbook.run_text_cnn(
        layer, *textbook.pad_documents(build_texts(documents), min_length=4), vectors
    )
    torch.testing.assert_close(actual, expected)
    upstream = torch.randn_like(actual)
    torch.testing.assert_close(
        *(torch.autograd.grad(output, weights, upstream) for output in (actual, expected))
    )


def test_a_document_joins_the_newest_reviews_without_the_target():
    reviews = build_texts([[1, 2], [3], [4, 5, 6], [7]])
    documents = Documents(
        reviews, np.array([1, 2, 1, 1]), 3, time=np.array([30, 0, 10, 20]), max_length=4
    )
    ids, rows = np.array([1, 1, 2, 0]), np.array([0, 2, 1, -1])
    assert convert_to_lists(documents.join_reviews(ids)) == [[1, 2, 7, 4], [1, 2, 7, 4], [3], []]
    assert convert_to_lists(documents.join_reviews(ids, rows)) == [[7, 4, 5, 6], [1, 2, 7], [], []]
    prefixed = documents.join_reviews(ids[:2], rows[:2], prefixes=select_texts(reviews, rows[:2]))
    assert convert_to_lists(prefixed) == [[1, 2, 7, 4], [4, 5, 6, 1]]


def test_factorization_machine_equals_the_sum_over_pairs():
    torch.manual_seed(0)
    machine, z = FactorizationMachine(6, rank=3, initial_bias=2.0), torch.randn(4, 6)
    v = machine.factors
    pairs = sum(v[a] @ v[b] * z[:, a] * z[:, b] for a in range(6) for b in range(a))
    torch.testing.assert_close(machine(z), 2.0 + z @ machine.linear.weight[0] + pairs)
