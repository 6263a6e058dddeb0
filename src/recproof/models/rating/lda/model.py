from recproof.models.base import ModelContext
from recproof.models.rating.factor_model import FactorModel
from recproof.models.rating.lda import Settings
from recproof.models.rating.topics import build_item_bags, fit_lda
from recproof.tasks.rating import Ratings


class Model(FactorModel):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        super().__init__(training, model_context, settings.topics)
        self.settings, self.model_context = settings, model_context

    def train_epoch(self) -> float:
        settings = self.settings
        bags = build_item_bags(self.training, self.model_context, settings.vocabulary)
        theta, _ = fit_lda(
            bags, settings.topics, settings.alpha, settings.topic_rounds, self.model_context.random
        )
        self.items = self.level + theta - 1 / settings.topics
        self.fit_users(settings.user_penalty, step_count=settings.topics)
        return self.compute_training_error()
