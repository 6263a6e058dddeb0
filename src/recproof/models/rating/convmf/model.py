import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.layers.text_cnn import WordCNN
from recproof.models.rating.convmf import Settings
from recproof.models.rating.documents import Documents
from recproof.models.rating.text_prior_model import TextPriorModel
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.vectors import load_vectors
from recproof.tasks.rating import Ratings
from recproof.training.gradient import Batch


def build_network(settings: Settings, vectors: NDArray[np.float32]) -> nn.Sequential:
    return nn.Sequential(
        WordCNN(vectors, settings.train_words, settings.kernels, settings.windows),
        nn.Linear(settings.kernels * len(settings.windows), settings.hidden),
        nn.Tanh(),
        nn.Dropout(settings.dropout),
        nn.Linear(settings.hidden, settings.factors),
        nn.Tanh(),
    )


class Model(TextPriorModel[nn.Sequential]):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        vectors, corpus = (
            load_vectors(model_context.inputs["vectors"]),
            Corpus.load(model_context.inputs["corpus"]),
        )
        super().__init__(
            lambda: build_network(settings, vectors), settings, training, model_context
        )
        self.documents = Documents(
            corpus, training.item, training.items, training.time, settings.document_length
        )

    def encode_items(self, items: Batch) -> Tensor:
        encoded: Tensor = self.network(self.documents.join_reviews(items))
        return encoded

    def compute_loss(self, items: Batch, shifts: Tensor) -> Tensor:
        return torch.sum((self.encode_items(items) - shifts) ** 2) / len(items)
