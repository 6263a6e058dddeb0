from recproof.models.base import ModelContext
from recproof.models.rating.factor_model import FactorModel
from recproof.models.rating.mf import Settings
from recproof.tasks.rating import Ratings


class Model(FactorModel):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        super().__init__(training, model_context, settings.factors)
        self.user_penalties, self.item_penalties = (
            settings.penalty * ratings.counts**settings.count_exponent
            for ratings in (self.by_user, self.by_item)
        )

    def train_epoch(self) -> float:
        self.fit_users(self.user_penalties)
        self.fit_items(self.item_penalties)
        return self.compute_training_error()
