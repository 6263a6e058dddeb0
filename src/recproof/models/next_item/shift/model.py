import numpy as np

from recproof.data.splitting.popularity import is_tail
from recproof.evaluation.ranks import Scores
from recproof.models.base import ModelContext
from recproof.models.next_item.adjusted_backbone import AdjustedBackbone
from recproof.models.next_item.shift import Settings
from recproof.tasks.next_item import Histories, Sequences


class Model(AdjustedBackbone):
    """s'_i = s_i + tail_shift [i in the tail] − popularity_penalty log(1 + n_i)"""

    def __init__(
        self, settings: Settings, training: Sequences, model_context: ModelContext
    ) -> None:
        super().__init__(settings, model_context)
        shifts = settings.tail_shift * is_tail(training.popularity, settings.tail)
        shifts -= settings.popularity_penalty * np.log1p(training.popularity)
        self.shifts = shifts.astype(np.float32)

    def predict(self, queries: Histories) -> Scores:
        scores: Scores = self.backbone.predict(queries) + self.shifts
        return scores
