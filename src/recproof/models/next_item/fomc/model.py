import numpy as np
from scipy.sparse import csr_array

from recproof.data.events import expand_ranges
from recproof.data.splitting.storage import UNKNOWN
from recproof.evaluation.ranks import Scores
from recproof.models.base import ModelContext, Recommender
from recproof.models.next_item.fomc import Settings
from recproof.tasks.next_item import Histories, Sequences, find_target_ranges
from recproof.training.loop import Weights


class Model(Recommender[Histories]):
    def __init__(
        self, settings: Settings, training: Sequences, model_context: ModelContext
    ) -> None:
        self.users, self.shape = training.users, (len(training.popularity),) * 2
        self.basket_start = training.basket_start
        self.steps = csr_array(self.shape, dtype=np.float32)

    def train_epoch(self) -> float:
        later, _ = expand_ranges(*find_target_ranges(self.users, self.basket_start))
        pairs = (self.users.items[self.basket_start[later] - 1], self.users.items[later])
        self.steps = csr_array((np.ones(len(later), np.float32), pairs), self.shape)
        return 0.0

    def predict(self, queries: Histories) -> Scores:
        last, has_last = np.full(len(queries), UNKNOWN), queries.end > queries.start
        last[has_last] = queries.items[queries.end[has_last] - 1]
        scores: Scores = self.steps[last].toarray()
        return scores

    def get_weights(self) -> Weights:
        return {name: getattr(self.steps, name) for name in ("data", "indices", "indptr")}

    def load_weights(self, weights: Weights) -> None:
        self.steps = csr_array((weights["data"], weights["indices"], weights["indptr"]), self.shape)
