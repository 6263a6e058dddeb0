"""The next-item task's kernels, compared with torch's own layers."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from textbook import assert_same
from torch import nn

from recproof.data.events import compute_offsets
from recproof.models.kernels import cross_entropy
from recproof.models.layers import transformer
from recproof.models.layers.dropout import Dropout
from recproof.models.layers.gru import GRU
from recproof.models.layers.item_softmax import CandidateSet
from recproof.training.devices import use_onednn_matmul

LENGTHS = st.lists(st.integers(1, 6), min_size=1, max_size=4)
NAMES = {
    "self_attn.in_proj_": "qkv.",
    "self_attn.out_proj.": "mix.",
    "linear1.": "widen.",
    "linear2.": "narrow.",
    "norm1.": "norms.0.",
    "norm2.": "norms.1.",
}


@pytest.mark.parametrize("on_cpu", [True, False])
@given(lengths=LENGTHS, causal=st.booleans())
def test_a_block_is_torchs_encoder_layer(on_cpu, lengths, causal):
    torch.manual_seed(0)
    block = transformer.Block(8, 2, 12, 0, causal)
    for weight in block.parameters():
        nn.init.normal_(weight, std=0.4)
    x, output_indices = (
        torch.randn(sum(lengths), 8, requires_grad=True),
        np.arange(0, sum(lengths), 2),
    )
    with pytest.MonkeyPatch.context() as patch:
        if not on_cpu:
            patch.setattr(transformer.SelfAttention, "apply", transformer.attend_with_torch)
        actual = block(x, compute_offsets(np.array(lengths)), output_indices)
    weights = {
        torch_prefix + suffix: block.get_parameter(prefix + suffix)
        for torch_prefix, prefix in NAMES.items()
        for suffix in ("weight", "bias")
    }
    layer, expected = nn.TransformerEncoderLayer(8, 2, 12, 0, "gelu"), []
    for sequence in x.split(lengths):
        mask = nn.Transformer.generate_square_subsequent_mask(len(sequence)) if causal else None
        expected.append(torch.func.functional_call(layer, weights, (sequence, mask)))
    assert_same(actual, torch.cat(expected)[output_indices], [x, *block.parameters()])


@pytest.mark.parametrize("path", ["forward", "run_with_torch"])
@given(lengths=LENGTHS)
def test_the_gru_is_torchs(path, lengths):
    torch.manual_seed(0)
    gru, x = GRU(5, 6), torch.randn(sum(lengths), 5, requires_grad=True)
    expected = torch.cat([gru.cell(sequence)[0] for sequence in x.split(lengths)])
    assert_same(
        getattr(gru, path)(x, compute_offsets(np.array(lengths))), expected, [x, *gru.parameters()]
    )


def test_the_chunked_loss_is_the_cross_entropy(monkeypatch):
    monkeypatch.setattr(cross_entropy, "CPU_CHUNK_ROWS", 64)
    torch.manual_seed(0)
    states, vectors = (torch.randn(rows, 4, requires_grad=True) for rows in (150, 9))
    targets, excluded = torch.randint(1, 9, (150,)), np.tile([[0, -1], [-1, -1]], (75, 1))
    logits = states @ vectors.T
    logits[::2, 0] = -torch.inf
    actual = CandidateSet(np.arange(9), targets.numpy(), excluded=excluded).compute_loss(
        states, vectors
    )
    assert_same(actual, F.cross_entropy(logits, targets), [states, vectors])


def test_a_sampled_softmax_estimates_the_full_one():
    torch.manual_seed(0)
    rng, counts = np.random.default_rng(0), 1000 // np.arange(1, 2001) + 1
    states, vectors = torch.randn(200, 4), 0.4 * torch.randn(2000, 4)
    targets = rng.choice(2000, 200, p=counts / counts.sum())
    candidate_sets = [
        CandidateSet.sample_candidates(targets, counts, negatives, rng) for negatives in (None, 300)
    ]
    full, sampled = (
        candidate_set.compute_loss(states, vectors[candidate_set.items])
        for candidate_set in candidate_sets
    )
    assert len(candidate_sets[1].items) < 500
    assert abs(sampled - full) < 0.1


@pytest.mark.parametrize("scale", [5, 30, 1000])
def test_the_gru_is_torchs_with_saturated_gates(scale):
    torch.manual_seed(0)
    gru, x = GRU(1, 32), scale * torch.randn(200, 1)
    expected = gru.cell(x[:, None])[0][:, 0]
    torch.testing.assert_close(gru(x, np.arange(201)), expected, atol=3e-6, rtol=0)


@pytest.mark.parametrize("rate", [0, 0.1, 0.4, 0.9])
def test_dropout_zeroes_independent_elements_and_preserves_the_mean(rate):
    torch.manual_seed(0)
    dropout, x = Dropout(rate), torch.ones(20_001, 5, requires_grad=True)
    y = dropout(x)
    is_dropped = y == 0
    assert is_dropped.float().mean(0).tolist() == pytest.approx([rate] * 5, abs=0.015)
    assert is_dropped[:, :2].all(1).float().mean().item() == pytest.approx(rate**2, abs=0.015)
    assert y[~is_dropped].unique().tolist() == pytest.approx([1 / (1 - rate)], rel=1e-4)
    assert torch.equal(torch.autograd.grad(y.sum(), x)[0], y)
    torch.manual_seed(0)
    assert torch.equal(dropout(x), y)
    assert torch.equal(dropout.eval()(x), x)


def test_onednn_matmul_has_float32_precision_and_restores_the_flag():
    torch.manual_seed(0)
    left, right = torch.randn(256, 64), torch.randn(64, 2000)
    previous_precision = torch.backends.mkldnn.matmul.fp32_precision
    with use_onednn_matmul(left.device):
        actual = left @ right
    torch.testing.assert_close(actual.double(), left.double() @ right.double(), atol=1e-4, rtol=0)
    assert torch.backends.mkldnn.matmul.fp32_precision == previous_precision
