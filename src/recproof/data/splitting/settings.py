"""Split settings. They are apart from the data set settings, which must not key a split."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from recproof.core.settings import Settings

RepeatMode = Literal["auto", "include", "exclude"]
# With `repeats: auto`, lists include a user's earlier items from this repeat rate.
MIN_REPEAT_RATE = 0.1


class Splitting(Settings):
    # `time` holds out a fraction of each user's newest baskets, `last` the two newest, `global` the
    # newest of all. Without basket ids, each row is a basket, and the seed orders tied rows.
    order: Literal["random", "time", "last", "global"] = "random"
    validation: float = Field(0.1, gt=0, lt=1)
    test: float = Field(0.1, ge=0, lt=1)
    # In a random split, all seeds share the validation rows, and each tests on another fold.
    folds: bool = False
    # The fraction of training rows to keep. Subsampling simulates cold users in dense data.
    keep: float = Field(1.0, gt=0, le=1)
    # In a random split, give every user and every item a training row.
    cover: bool = False
    # How many items each held-out row is ranked against, under the sampled protocols.
    negatives: NonNegativeInt = Field(0, le=10_000)
    # The fraction of items that are withheld from training, to simulate new ones.
    new_items: float = Field(0, ge=0, lt=1)
    # Whether the items of a user's history are candidates. `auto` measures the training rows.
    repeats: RepeatMode = "exclude"

    @model_validator(mode="after")
    def _check_training_fraction(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test leave no rows for training")
        if self.cover and (self.order != "random" or self.keep < 1):
            raise ValueError("`cover` needs a random split that keeps all training rows")
        if self.folds and (self.order != "random" or not self.test):
            raise ValueError("`folds` needs a random split with test rows")
        return self

    @property
    def fold_count(self) -> int:
        """The number of seeds after which test rows repeat."""
        return int((1 - self.validation) / self.test + 1e-9)


class SplitSettings(Settings):
    splitting: Splitting
    seed: int
    # For tuning: the test rows of these seeds are excluded from validation.
    spared: tuple[int, ...] = ()
