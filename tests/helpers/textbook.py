"""Reference implementations of the kernels, for tests and benchmarks."""

import numpy as np
import torch
import torch.nn.functional as F

from recproof.models.layers.text_cnn import select_texts


def assert_same(actual, expected, inputs):
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=1e-4)
    d_output = torch.randn_like(actual)
    gradients = [
        torch.autograd.grad((output * d_output).sum(), inputs) for output in (actual, expected)
    ]
    gradients = [[gradient.to_dense() for gradient in group] for group in gradients]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


def pad_documents(documents, min_length=1):
    lengths = torch.from_numpy(np.diff(documents.offsets))
    is_word = torch.arange(max(int(lengths.max()), min_length)) < lengths[:, None]
    tokens = torch.zeros(is_word.shape, dtype=torch.long)
    tokens[is_word] = torch.from_numpy(documents.tokens).long()
    return tokens, is_word


def run_text_cnn(layer, tokens, is_word, word_vectors):
    """`nn.Conv1d`'s convolution on padded documents, with the weights of `layer`."""
    return convolve_vectors(layer, F.embedding(tokens, word_vectors), is_word)


def convolve_vectors(layer, vectors, is_word):
    short = is_word.sum(1) < max(len(kernel) for kernel in layer.kernels)
    if short.any():
        vectors = vectors * is_word[..., None]
    features = []
    for kernel, bias in zip(layer.kernels, layer.biases, strict=True):
        scores = F.conv1d(vectors.mT, kernel.permute(1, 2, 0), bias)
        is_window = is_word[:, len(kernel) - 1 :].clone()
        is_window[:, 0] = True
        features.append(scores.masked_fill(~is_window[:, None], -torch.inf).max(2).values.relu())
    return torch.cat(features, 1)


def run_ccann(network, fields):
    """CCANN as its paper writes it, a context at a time. Returns the rating and the attention."""
    p, q, *contexts = F.embedding(fields + network.vectors.offsets, network.vectors.table).unbind(1)
    W, b = network.weights, network.biases
    both = [
        torch.cat(
            [
                (torch.cat([side, k], 1) @ W[2 * j + s] + b[2 * j + s]).relu()
                for s, side in enumerate((p, q))
            ],
            1,
        )
        for j, k in enumerate(contexts)
    ]
    alpha = torch.cat([network.attention(pq) for pq in both], 1).softmax(1)
    return network.fm(sum(alpha[:, j, None] * pq for j, pq in enumerate(both))), alpha


def compute_history_attention(layer, candidates, histories):
    """DIN's attention, a row at a time, on the joined [q; k; q - k; q * k]."""
    weights = []
    for q, k in zip(candidates, histories, strict=True):
        joined = torch.cat([q.expand_as(k), k, q - k, q * k], 1)
        weights.append(layer.score(layer.hidden(joined).relu())[:, 0].softmax(0))
    return torch.cat(weights)


def run_dkn(network, samples):
    """DKN on padded titles and histories. It encodes each title again for each row that has it."""
    lengths = torch.from_numpy(np.diff(samples.offsets))
    is_click = torch.arange(int(lengths.max())) < lengths[:, None]
    items = torch.from_numpy(samples.items[np.append(samples.candidate, samples.history)])
    titles = select_texts(network.titles, items.numpy())
    symbols, is_word = pad_documents(titles, min_length=len(network.cnn.kernels))
    words = F.embedding(network.symbol_words[symbols], network.words, -1, sparse=True)
    mapped = network.g(network.knowledge[symbols].flatten(0, 2)).view(*symbols.shape, -1)
    channels = torch.cat([words, mapped], 2)
    e = convolve_vectors(network.cnn, channels, is_word)
    candidates = e[: len(lengths)]
    clicks = e.new_zeros(*is_click.shape, e.shape[1]).index_put((is_click,), e[len(lengths) :])
    joined = torch.cat([candidates[:, None].expand_as(clicks), clicks], 2)
    scores = network.H.score(network.H.hidden(joined).relu())[..., 0]
    weights = scores.masked_fill(~is_click, -1e9).softmax(1) * is_click
    return network.G(torch.cat([(weights[..., None] * clicks).sum(1), candidates], 1))
