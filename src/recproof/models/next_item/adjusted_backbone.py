"""The base of models that change a trained backbone's scores, and have no weights."""

from contextlib import AbstractContextManager
from functools import partial

from recproof.models.base import ModelContext, Recommender
from recproof.models.sequence_settings import OnBackboneSettings
from recproof.tasks.next_item import Histories
from recproof.tasks.next_item.runtime import compute_ndcg_loss


class AdjustedBackbone(Recommender[Histories]):
    def __init__(self, settings: OnBackboneSettings, model_context: ModelContext) -> None:
        self.backbone = model_context.bases["backbone"]
        self.device, self.device_name = self.backbone.device, self.backbone.device_name
        self.prediction_loss = partial(compute_ndcg_loss, protocol=settings.tuned_for)

    def configure_arithmetic(self) -> AbstractContextManager[None]:
        context: AbstractContextManager[None] = self.backbone.configure_arithmetic()
        return context

    def train_epoch(self) -> float:
        return 0.0
