"""The base of list models that are one torch network."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from recproof.evaluation.ranks import Scores
from recproof.models.base import ModelContext
from recproof.models.device_ranking import rank_lists_on_device
from recproof.models.list_settings import NeuralListSettings
from recproof.models.neural import NeuralModel
from recproof.tasks.user_items import Interactions, UserItems


class NeuralListModel[N: nn.Module](NeuralModel[N, UserItems]):
    """A subclass implements `loss` and `score_known_items`."""

    def __init__(
        self,
        build_network: Callable[[], N],
        settings: NeuralListSettings,
        example_count: int,
        training: Interactions,
        model_context: ModelContext,
    ) -> None:
        super().__init__(build_network, settings, example_count, model_context)
        self.training = training
        self.popularity = self.trainer.to_tensor(np.log1p(training.popularity[: training.known]))
        if self.device == "cuda" and settings.task == type(settings).task:
            item_count = len(training.popularity)
            self.custom_ranker = partial(rank_lists_on_device, self.compute_scores, item_count)

    @abstractmethod
    def score_known_items(self, users: UserItems, matrix: csr_array) -> Tensor:
        """Return scores of the shape of `matrix`, which holds the users' known items."""

    def compute_scores(self, users: UserItems) -> Tensor:
        """A user without a known item gets the popularity order. A new item ranks last."""
        matrix = users.to_matrix(self.training.known)
        scores = self.trainer.run_inference(1, lambda _: self.score_known_items(users, matrix))
        if (is_empty := np.diff(matrix.indptr) == 0).any():
            scores = torch.where(self.trainer.to_tensor(is_empty)[:, None], self.popularity, scores)
        new_item_count = len(self.training.popularity) - scores.shape[1]
        new_item_scores = scores.amin(1, keepdim=True).sub(1).expand(-1, new_item_count)
        return torch.cat([scores, new_item_scores], 1)

    def predict(self, queries: UserItems) -> Scores:
        return self.compute_scores(queries).cpu().numpy()
