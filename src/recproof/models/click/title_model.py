"""The base of click models that encode each title with a CNN, and compare titles."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from recproof.data.events import IntArray
from recproof.models.base import FieldVectors, ModelContext
from recproof.models.click.history_model import HistoryModel, Samples
from recproof.models.click_settings import TitleSettings
from recproof.models.kernels.arrays import FloatArray
from recproof.models.layers.layout import Layout, pad_offsets
from recproof.models.layers.mlp import MLP
from recproof.models.layers.ragged import get_mean_weights, select_rows, sum_weighted_rows
from recproof.models.layers.text_cnn import TextBatch, TextCNN, select_texts
from recproof.models.neural import PaddedLoss
from recproof.pretraining.corpus import Texts
from recproof.pretraining.vectors import load_vectors
from recproof.tasks.click import Clicks, Queries
from recproof.training.cuda_graphs import pad_indices
from recproof.training.devices import to_device
from recproof.training.gradient import Batch


def load_padded_vectors(directory: Path) -> Tensor:
    """Append a zero row (index -1) for an unknown word or a missing entity."""
    return F.pad(torch.from_numpy(load_vectors(directory)), (0, 0, 0, 1))


@dataclass(frozen=True)
class PaddedSamples:
    """`Samples` for a CUDA graph. `candidate` and `history` are indices into `titles`."""

    titles: TextBatch
    candidate: IntArray
    history: IntArray
    offsets: Layout
    labels: FloatArray


class TitleNetwork(nn.Module):
    """p = G([Σ s_j e(t_j); e(candidate)]). A title is a text of `symbols` that have vectors."""

    def __init__(
        self, settings: TitleSettings, inputs: dict[str, Path], titles: Texts, width: int
    ) -> None:
        super().__init__()
        self.titles, self.symbols = titles, int(titles.tokens.max()) + 1
        words = load_padded_vectors(inputs["words"])
        # Pretrained vectors can be smaller than `word_size`, which entities must match.
        words = F.pad(words, (0, settings.word_size - words.shape[1]))
        self.words = nn.Parameter(words, settings.train_words)
        self.cnn = TextCNN(width, settings.filters, range(1, settings.windows + 1))
        self.size = settings.filters * settings.windows
        self.G = MLP(2 * self.size, settings.hidden, settings.dropout)
        # During an evaluation, every title's encoding.
        self.encoded: Tensor | None = None

    @abstractmethod
    def embed_symbols(self, symbols: Tensor) -> Tensor: ...

    def embed_words(self, words: Tensor) -> Tensor:
        rows = words % len(self.words)
        # `padding_idx` would synchronize the GPU with the host.
        return F.embedding(rows, self.words, sparse=True) * (rows < len(self.words) - 1)[:, None]

    def get_titles(self, items: IntArray) -> TextBatch:
        return TextBatch.from_texts(select_texts(self.titles, items), self.symbols)

    def encode_titles(self, titles: TextBatch) -> Tensor:
        return self.cnn.convolve(
            titles, self.embed_symbols(to_device(titles.words, self.words.device))
        )

    def encode_items(self, items: IntArray) -> Tensor:
        if self.encoded is not None:
            return select_rows(self.encoded, items)
        return self.encode_titles(self.get_titles(items))

    def compute_history_weights(self, e: Tensor, samples: Samples | PaddedSamples) -> Tensor:
        return get_mean_weights(samples.offsets, e.device)

    def forward(self, samples: Samples | PaddedSamples) -> Tensor:
        if isinstance(samples, Samples):
            e = self.encode_items(samples.items)
        else:
            e = self.encode_titles(samples.titles)
        user = sum_weighted_rows(
            e, samples.history, self.compute_history_weights(e, samples), samples.offsets
        )
        logits: Tensor = self.G(torch.cat([user, select_rows(e, samples.candidate)], 1))
        return logits


class TitleModel[T: TitleNetwork](HistoryModel[T]):
    def __init__(
        self,
        network: Callable[..., T],
        settings: TitleSettings,
        training: Clicks,
        model_context: ModelContext,
    ) -> None:
        super().__init__(network, settings, training, model_context)
        self.padded_loss = PaddedLoss(self.collate_padded, self.compute_padded_loss)

    def collate_padded(self, rows: Batch) -> PaddedSamples:
        rows = self.rows[rows]
        samples = self.training_samples(rows)
        return PaddedSamples(
            self.network.get_titles(samples.items).pad(pad_documents=True),
            samples.candidate,
            pad_indices(samples.history),
            pad_offsets(samples.offsets),
            self.training.label[rows].astype(np.float32),
        )

    def compute_padded_loss(self, samples: PaddedSamples) -> Tensor:
        labels = to_device(samples.labels, self.trainer.device)
        return F.binary_cross_entropy_with_logits(self.network(samples), labels)

    def apply_to_queries(self, function: Callable[[Samples], Tensor], queries: Queries) -> Tensor:
        """Encode each title once for the whole evaluation."""
        network = self.network
        network.encoded = self.trainer.run_inference(
            len(network.titles), network.encode_items, 4096
        )
        try:
            return super().apply_to_queries(function, queries)
        finally:
            network.encoded = None

    def compute_vectors(self) -> FieldVectors:
        items, encode = np.arange(len(self.training.catalogue)), self.network.encode_items
        encoded = self.trainer.run_inference(len(items), lambda rows: encode(items[rows]))
        return {"item": encoded.cpu().numpy()}
