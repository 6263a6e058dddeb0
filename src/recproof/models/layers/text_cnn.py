"""Convolution over words with max-pooling, for every model that reads text.

It equals `nn.Conv1d` on padded documents with the padding masked.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from recproof.data.events import IntArray, expand_ranges
from recproof.models.kernels.arrays import FloatArray, find_unique
from recproof.models.kernels.text_convolution import ConvolutionMaxPool
from recproof.models.layers.layout import Layout, Offsets, pad_offsets
from recproof.models.layers.ragged import select_rows, uses_numba
from recproof.pretraining.corpus import Texts
from recproof.training.cuda_graphs import pad_array, pad_indices
from recproof.training.devices import to_device

# The maximum number of window scores in device memory.
CHUNK_SCORES = 2**27


@dataclass(frozen=True)
class TextBatch:
    """Documents whose `tokens` are indices into `words`, which has each of their words once."""

    words: IntArray
    tokens: IntArray
    offsets: Offsets

    @classmethod
    def from_texts(cls, documents: Texts, vocabulary_size: int) -> "TextBatch":
        return cls(*find_unique(documents.tokens, vocabulary_size), documents.offsets)

    def pad(self, *, pad_documents: bool = False) -> "TextBatch":
        assert not isinstance(self.offsets, Layout)
        layout = pad_offsets(self.offsets, pad_lists=pad_documents)
        return TextBatch(pad_indices(self.words), pad_array(self.tokens), layout)


def select_texts(texts: Texts, rows: IntArray) -> Texts:
    indices, offsets = expand_ranges(texts.offsets[rows], texts.offsets[rows + 1])
    return Texts(texts.tokens[indices], offsets)


class TextCNN(nn.Module):
    """c_f = ReLU(max_t K_f · [w_t; …; w_{t+width-1}] + b_f), for each width and filter f.

    A document shorter than a window, or an empty one, is padded with zero vectors.

    Args:
        word_size: The size of a word vector.
        filter_count: The number of filters of each width.
        widths: The window widths, in words.
    """

    def __init__(self, word_size: int, filter_count: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.kernels, self.biases = nn.ParameterList(), nn.ParameterList()
        for width in widths:
            bound = 1 / math.sqrt(width * word_size)
            self.kernels.append(torch.empty(width, filter_count, word_size).uniform_(-bound, bound))
            self.biases.append(torch.empty(filter_count).uniform_(-bound, bound))

    def forward(self, documents: Texts | TextBatch, word_vectors: Tensor) -> Tensor:
        """Return features of shape (documents, len(widths) * filter_count)."""
        if isinstance(documents, Texts):
            documents = TextBatch.from_texts(documents, len(word_vectors))
        return self.convolve(documents, select_rows(word_vectors, documents.words))

    def convolve(self, documents: TextBatch, vectors: Tensor) -> Tensor:
        """`vectors` has a row for each of `documents.words`."""
        if uses_numba(vectors, documents.offsets):
            pool, inputs = ConvolutionMaxPool.apply, (documents.tokens, documents.offsets)
        else:
            layout = Layout.from_offsets(documents.offsets, vectors.device)
            # Row 0 is the zero vector that fills a short document.
            vectors = F.pad(vectors, (0, 0, 1, 0))
            tokens = layout.to_grid(to_device(documents.tokens, vectors.device) + 1)
            pool, inputs = pool_with_torch, (tokens, layout.lengths)  # type: ignore[assignment]
        features = [
            pool(vectors, kernel, *inputs) + bias
            for kernel, bias in zip(self.kernels, self.biases, strict=True)
        ]
        return torch.cat(features, dim=1).relu()


class WordCNN(nn.Module):
    """A `TextCNN` with its word vectors. Frozen vectors are not saved with the weights."""

    def __init__(
        self, vectors: FloatArray, trains_words: bool, filter_count: int, widths: Sequence[int]
    ) -> None:
        super().__init__()
        self.words: Tensor
        if trains_words:
            self.words = nn.Parameter(torch.tensor(vectors))
        else:
            self.register_buffer("words", torch.from_numpy(vectors), persistent=False)
        self.cnn = TextCNN(vectors.shape[1], filter_count, widths)

    def forward(self, documents: Texts | TextBatch) -> Tensor:
        features: Tensor = self.cnn(documents, self.words)
        return features


def pool_with_torch(vectors: Tensor, kernel: Tensor, tokens: Tensor, lengths: Tensor) -> Tensor:
    """The `ConvolutionMaxPool` kernel on a padded grid of `tokens`, for GPUs."""
    (width, filter_count, _), length, device = kernel.shape, tokens.shape[1], vectors.device
    # Row `word * width + position` is that word's product with the filters at that position.
    products = F.linear(vectors, kernel.flatten(0, 1)).view(-1, filter_count)
    windows = F.pad(tokens, (0, width - 1)).unfold(1, width, 1)
    is_window = torch.arange(length, device=device) <= (lengths[:, None] - width)
    chunk_size, max_windows = max(CHUNK_SCORES // (length * filter_count), 1), []
    for chunk, mask in zip(windows.split(chunk_size), is_window.split(chunk_size), strict=True):
        # A window past the end repeats the first one, so it needs no mask.
        rows = chunk.where(mask[..., None], chunk[:, :1]) * width
        rows += torch.arange(width, device=device)
        scores = F.embedding_bag(rows.flatten(0, 1), products.detach(), mode="sum")
        starts = scores.view(-1, length, filter_count).argmax(1)
        max_windows.append(rows.gather(1, starts[..., None].expand(-1, -1, width)))
    # Only the argmax windows are rebuilt with a gradient.
    cells = (
        torch.cat(max_windows) * filter_count + torch.arange(filter_count, device=device)[:, None]
    )
    return select_rows(products.flatten(), cells.flatten()).view(cells.shape).sum(2)
