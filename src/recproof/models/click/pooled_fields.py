"""The input of the models that have no attention: the history reduced to its means."""

from pathlib import Path

import torch
from torch import Tensor, nn

from recproof.models.click.history_model import Samples, compute_rating_levels
from recproof.models.click.title_features import build_features
from recproof.models.click_settings import FeatureSettings
from recproof.models.layers.item_features import ItemEmbedding
from recproof.models.layers.ragged import select_rows, sum_weighted_rows
from recproof.tasks.click import Clicks


class PooledFields(nn.Module):
    """The candidate's fields, the mean of each over the history, and the mean rating vector.

    Each embedding has two extra components, which are its feature's first-order weights: one as
    a candidate and one in a history.

    Args:
        settings: Selects the item features, and gives the vectors' `size`.
        training: The training rows.
        inputs: `ModelContext.inputs`.

    Attributes:
        field_count: The number of vectors per row.
    """

    def __init__(
        self, settings: FeatureSettings, training: Clicks, inputs: dict[str, Path]
    ) -> None:
        super().__init__()
        features = build_features(settings, training, inputs)
        size, scale, levels = (
            settings.size + 2,
            settings.initial_scale,
            compute_rating_levels(training),
        )
        self.items = ItemEmbedding(features, size, scale)
        self.ratings = nn.Parameter(scale * torch.randn(len(levels) + 1, size))
        self.field_count = 2 * features.fields + 1
        is_candidate = torch.arange(self.field_count) < features.fields
        self.roles: Tensor
        self.register_buffer(
            "roles", torch.stack([is_candidate, ~is_candidate], 1).float(), persistent=False
        )

    def forward(self, samples: Samples) -> tuple[Tensor, Tensor]:
        """The (rows, fields, size) vectors, and each row's first-order sum."""
        items = self.items(samples.items)
        field_vectors = [
            select_rows(items, samples.candidate),
            sum_weighted_rows(items, samples.history, samples.mean_weights, samples.offsets),
            samples.average_levels(self.ratings),
        ]
        fields = torch.cat(field_vectors, 1).view(len(samples.candidate), self.field_count, -1)
        vectors, weights = fields.split([fields.shape[2] - 2, 2], 2)
        return vectors.contiguous(), (weights * self.roles).sum((1, 2))
