import numpy as np

from recproof.evaluation.ranks import Scores
from recproof.models.kernels.history_counts import add_history_counts
from recproof.models.top_n.pop import model as pop
from recproof.tasks.next_item import Histories


class Model(pop.Model):
    def predict(self, queries: Histories) -> Scores:  # type: ignore[override]
        scores, weight = super().predict(queries), np.float32(self.counts.max() + 1)
        add_history_counts(scores, queries.items, queries.start, queries.end, weight)
        return scores
