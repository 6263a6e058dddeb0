import numpy as np
import torch
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.rating.cdl import Settings
from recproof.models.rating.text_prior_model import TextPriorModel
from recproof.models.rating.topics import build_item_bags
from recproof.tasks.rating import Ratings
from recproof.training.gradient import Batch


class Autoencoder(nn.Module):
    def __init__(self, settings: Settings, words: int) -> None:
        super().__init__()

        def build_mlp(input_size: int, output_size: int) -> nn.Sequential:
            return nn.Sequential(
                nn.Linear(input_size, settings.hidden),
                nn.Sigmoid(),
                nn.Dropout(settings.dropout),
                nn.Linear(settings.hidden, output_size),
                nn.Sigmoid(),
            )

        self.encoder, self.decoder = (
            build_mlp(words, settings.factors),
            build_mlp(settings.factors, words),
        )


class Model(TextPriorModel[Autoencoder]):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        self.settings, self.rng = settings, model_context.random
        self.bags = build_item_bags(training, model_context, settings.vocabulary)
        super().__init__(
            lambda: Autoencoder(settings, self.bags.shape[1]), settings, training, model_context
        )

    def get_word_counts(self, items: Batch, masking: float = 0.0) -> Tensor:
        """Counts divided by each item's maximum, each zeroed with probability `masking`."""
        bags = self.bags[items]
        largest = np.maximum.reduceat(np.append(bags.data, 1), bags.indptr[:-1])
        bags.data /= np.repeat(largest, np.diff(bags.indptr))
        if masking:
            bags.data *= self.rng.random(bags.nnz) >= masking
        return self.trainer.to_tensor(bags.toarray())

    def encode_items(self, items: Batch, masking: float = 0.0) -> Tensor:
        codes: Tensor = self.network.encoder(self.get_word_counts(items, masking))
        # Centre the sigmoid's output on a zero shift.
        return codes - 0.5

    def compute_loss(self, items: Batch, shifts: Tensor) -> Tensor:
        settings, codes = self.settings, self.encode_items(items, self.settings.masking)
        prior_error = torch.sum((codes - shifts) ** 2)
        reconstruction = torch.sum((self.network.decoder(codes) - self.get_word_counts(items)) ** 2)
        return (
            settings.item_penalty * prior_error + settings.reconstruction_weight * reconstruction
        ) / len(items)
