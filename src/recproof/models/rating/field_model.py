"""The base of rating models whose network reads a row's user, item and context indices."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from recproof.models.base import FieldVectors, ModelContext
from recproof.models.context_settings import FieldSettings
from recproof.models.layers.fields import FieldEmbedding
from recproof.models.layers.ragged import select_rows
from recproof.models.neural import NeuralModel, PaddedLoss, check_output_shape
from recproof.tasks.rating import Queries, Ratings
from recproof.training.devices import to_device
from recproof.training.gradient import Batch


def _list_penalties(embedding: FieldEmbedding, settings: FieldSettings) -> NDArray[np.float64]:
    """Return the penalty of each of the embedding's fields."""
    field_count = len(embedding.offsets)
    if embedding.table.shape[1] > 1:
        return np.full(field_count, settings.factor_penalty, float)
    return np.array(
        [settings.user_bias_penalty, *[settings.bias_penalty] * (field_count - 1)], float
    )


class FieldModel[N: nn.Module](NeuralModel[N, Queries]):
    """A rating model that is trained on the squared error of its network, with ridge penalties.

    They apply to each `FieldEmbedding` of the first fields. One of width 1 holds biases.

    Args:
        build_network: Creates a network that maps (rows, fields) indices to (rows,) ratings.
            The fields are the user, the item and each context, as in `training.sizes`.
        settings: The model's settings.
        training: The training rows.
        model_context: The context that was passed to the model.
    """

    def __init__(
        self,
        build_network: Callable[[], N],
        settings: FieldSettings,
        training: Ratings,
        model_context: ModelContext,
    ) -> None:
        super().__init__(build_network, settings, len(training), model_context)
        self.training, self.part_count = training, settings.part_count
        self.embeddings = [m for m in self.network.modules() if isinstance(m, FieldEmbedding)]
        offsets = np.cumsum([0, *training.sizes.values()]).tolist()
        self.penalties = {
            embedding: self.trainer.to_tensor(_list_penalties(embedding, settings))
            for embedding in self.embeddings
            if embedding.bounds == offsets[: len(embedding.bounds)]
        }
        self.padded_loss = PaddedLoss(lambda rows: rows, self.loss)

    def get_fields(self, rows: Queries | Ratings) -> NDArray[np.int64]:
        return np.column_stack([rows.user, rows.item, rows.contexts])

    @cached_property
    def examples(self) -> list[Tensor]:
        """Each row's fields, rating, and share of each of its field values' penalties."""
        fields = self.get_fields(self.training)
        shares = np.column_stack([1 / np.bincount(column)[column] for column in fields.T])
        return list(map(self.trainer.to_tensor, (fields, self.training.rating, shares)))

    def loss(self, rows: Batch) -> Tensor:
        """An epoch's losses sum to Σ error² + penalty Σ ‖w‖², however rare a field value is."""
        indices = to_device(rows, self.trainer.device)
        fields, ratings, shares = (tensor.index_select(0, indices) for tensor in self.examples)
        loss = F.mse_loss(check_output_shape(self.network(fields), ratings), ratings)
        for embedding, penalty in self.penalties.items():
            columns = slice(len(penalty))
            norms = embedding(fields[:, columns]).square().sum(2)
            loss = loss + (norms * shares[:, columns]).mean(0) @ penalty
        return loss

    def apply_to_queries(
        self, function: Callable[[Tensor], Tensor], queries: Queries
    ) -> NDArray[np.floating]:
        fields = self.trainer.to_tensor(self.get_fields(queries))
        return (
            self.trainer.run_inference(
                len(queries), lambda rows: function(select_rows(fields, rows))
            )
            .cpu()
            .numpy()
        )

    def predict(self, queries: Queries) -> NDArray[np.floating]:
        return self.apply_to_queries(self.network, queries)

    def compute_vectors(self) -> FieldVectors:
        """Split the widest `FieldEmbedding` by field. One of width 1 holds biases."""
        tables = [embedding.table for embedding in self.embeddings]
        if not tables:
            return {}
        table = max(tables, key=lambda table: table.shape[1]).detach().cpu().numpy()
        sizes = self.training.sizes
        return dict(zip(sizes, np.split(table, np.cumsum([*sizes.values()])[:-1]), strict=True))
