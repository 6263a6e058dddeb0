from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from torch import Tensor, nn

from recproof.data.items import TAGS
from recproof.models.base import ModelContext
from recproof.models.click.history_model import HistoryModel, Samples
from recproof.models.click.pooled_fields import PooledFields
from recproof.models.click.widedeep import Settings
from recproof.models.layers.item_features import compute_tag_weights
from recproof.models.layers.mlp import MLP
from recproof.models.layers.ragged import select_rows, sum_weighted_rows
from recproof.tasks.click import Clicks

# Crosses grow with the square of their count, so only the most frequent tags are crossed.
CROSSED_TAGS = 64


def _select_frequent_tags(settings: Settings, training: Clicks) -> Tensor:
    catalogue, known = training.catalogue, training.known
    columns = [name for name in catalogue.schema.names if name.startswith(TAGS)]
    columns *= settings.reads == "attributes"
    blocks = [
        csr_array((len(catalogue), 0)),
        *(compute_tag_weights(catalogue, c, known) for c in columns),
    ]
    tag_weights = hstack(blocks, "csr", np.float32)
    frequent = np.argsort(-tag_weights[:known].sum(0), kind="stable")[:CROSSED_TAGS]
    return torch.from_numpy(tag_weights[:, frequent].toarray())


class Network(nn.Module):
    """logit = Σ w_f + Σ w_st · (the candidate's tag s) · (the history's tag t) + MLP([e_f])"""

    def __init__(self, settings: Settings, training: Clicks, inputs: dict[str, Path]) -> None:
        super().__init__()
        self.fields = PooledFields(settings, training, inputs)
        self.tags: Tensor
        self.register_buffer("tags", _select_frequent_tags(settings, training), persistent=False)
        self.crosses = nn.Parameter(torch.zeros(self.tags.shape[1], self.tags.shape[1]))
        self.mlp = MLP(self.fields.field_count * settings.size, settings.hidden, settings.dropout)

    def forward(self, samples: Samples) -> Tensor:
        e, linear = self.fields(samples)
        tags = select_rows(self.tags, samples.items)
        history_tags = sum_weighted_rows(
            tags, samples.history, samples.mean_weights, samples.offsets
        )
        crossed = (select_rows(tags, samples.candidate) @ self.crosses * history_tags).sum(1)
        logits: Tensor = linear + crossed + self.mlp(e.flatten(1))
        return logits


class Model(HistoryModel[Network]):
    def __init__(self, settings: Settings, training: Clicks, model_context: ModelContext) -> None:
        super().__init__(Network, settings, training, model_context)
