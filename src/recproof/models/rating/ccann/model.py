import numpy as np
from numpy.typing import NDArray

from recproof.models.base import ModelContext
from recproof.models.rating.ccann import Settings
from recproof.models.rating.ccann.network import Network
from recproof.models.rating.field_model import FieldModel
from recproof.pretraining.vectors import load_vectors
from recproof.tasks.rating import Queries, Ratings


class Model(FieldModel[Network]):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        vectors = load_vectors(model_context.inputs["entities"]) if model_context.inputs else None
        super().__init__(
            lambda: Network(settings, training, vectors), settings, training, model_context
        )
        self.shuffles = settings.shuffle_contexts

    def get_fields(self, rows: Queries | Ratings) -> NDArray[np.int64]:
        fields = super().get_fields(rows)
        if self.shuffles:
            # A hash picks the row, so that a prediction does not depend on the other queries.
            hashes = (rows.user * 1_000_003 + rows.item).astype(np.uint64) * np.uint64(
                0x9E3779B97F4A7C15
            )
            fields[:, 2:] = self.training.contexts[(hashes >> np.uint64(32)) % len(self.training)]
        return fields

    def compute_evidence(self, queries: Queries) -> dict[str, NDArray[np.floating]]:
        alpha = self.apply_to_queries(
            lambda fields: self.network.compute_attention(fields)[1].squeeze(2), queries
        )
        return {
            f"attention:{name}": alpha[:, j] for j, name in enumerate(list(self.training.sizes)[2:])
        }
