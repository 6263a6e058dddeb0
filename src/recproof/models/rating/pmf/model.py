from recproof.models.base import ModelContext
from recproof.models.rating.factor_model import FactorModel
from recproof.models.rating.pmf import Settings
from recproof.tasks.rating import Ratings


class Model(FactorModel):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        super().__init__(training, model_context, settings.factors)
        self.settings = settings

    def train_epoch(self) -> float:
        self.fit_users(self.settings.user_penalty)
        self.fit_items(self.settings.item_penalty)
        return self.compute_training_error()
