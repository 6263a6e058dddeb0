"""The base of PMF models whose item vectors have a prior that a network computes from text."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from torch import Tensor, nn

from recproof.models.base import ModelContext
from recproof.models.kernels.least_squares import FloatArray
from recproof.models.rating.factor_model import FactorModel
from recproof.models.text_settings import TextPriorSettings
from recproof.tasks.rating import Ratings
from recproof.training.devices import get_device_name
from recproof.training.gradient import Batch, Trainer
from recproof.training.loop import Weights


class TextPriorModel[N: nn.Module](FactorModel):
    """Predictions need only u and v, so the network is not among the saved weights."""

    def __init__(
        self,
        build_network: Callable[[], N],
        settings: TextPriorSettings,
        training: Ratings,
        model_context: ModelContext,
    ) -> None:
        super().__init__(training, model_context, settings.factors)
        self.penalties = settings.user_penalty, settings.item_penalty
        self.trainer = Trainer(build_network, settings, model_context.random, model_context.device)
        self.network, self.device = self.trainer.network, self.trainer.device.type
        self.device_name = get_device_name(self.trainer.device)

    @abstractmethod
    def encode_items(self, items: Batch) -> Tensor:
        """Return the shift of each item's prior from the shared vector."""

    @abstractmethod
    def compute_loss(self, items: Batch, shifts: Tensor) -> Tensor:
        """Return the network's loss on `items`, with `shifts` as the regression targets."""

    def encode_all_items(self) -> FloatArray:
        return (
            self.trainer.run_inference(self.training.items, self.encode_items)
            .cpu()
            .numpy()
            .astype(np.float64)
        )

    def compute_batch_loss(self, items: Batch) -> Tensor:
        return self.compute_loss(items, self.trainer.to_tensor(self.items[items] - self.level))

    def train_epoch(self) -> float:
        self.trainer.run_epoch(self.training.items, self.compute_batch_loss)
        self.fit_users(self.penalties[0])
        self.fit_items(self.penalties[1], self.encode_all_items())
        return self.compute_training_error()

    def get_state(self) -> Weights:
        return self.get_weights() | self.trainer.get_state()

    def load_state(self, state: Weights) -> None:
        self.load_weights(state)
        self.trainer.load_state(state)
