"""The one training loop: epochs until validation stops improving, then the best weights."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

from recproof.core.errors import RecproofError
from recproof.training.checkpoints import Checkpoint, add_prefix, select_prefix
from recproof.training.checkpoints import Weights as Weights

logger = logging.getLogger(__name__)

# A smaller decrease of the validation loss, in multiples of `loss_unit`, is no improvement.
MIN_IMPROVEMENT = 1e-5


class DivergenceError(RecproofError):
    """A loss or a prediction is not finite."""


class Learner(Protocol):
    def train_epoch(self) -> float: ...
    def get_weights(self) -> Weights: ...
    def load_weights(self, weights: Weights) -> None: ...
    def get_state(self) -> Weights | None: ...
    def load_state(self, state: Weights) -> None: ...


@dataclass
class History:
    """`best_epoch` counts the points of `curve` from 1. With parts, an `epoch` is a fraction.

    `capped` means that the limit on epochs ended a run still improving.
    """

    curve: list[dict[str, float]] = field(default_factory=list)
    best_epoch: int = 0
    capped: bool = False
    seconds: float = 0.0

    @property
    def best_loss(self) -> float:
        return self.curve[self.best_epoch - 1]["validation"] if self.best_epoch else math.inf


def run_training(
    learner: Learner,
    validate: Callable[[], float],
    epochs: int,
    patience: int,
    checkpoint: Checkpoint | None = None,
    callback: Callable[[History], None] = lambda _: None,
    *,
    part_count: int = 1,
    loss_unit: float = 1.0,
) -> History:
    """Train, and leave the learner at the point where `validate` was lowest.

    An epoch is `part_count` calls of `train_epoch`. `loss_unit` converts the learner's training
    loss to the unit of `validate`.
    """
    history, best_weights = History(), {}
    if saved := checkpoint and checkpoint.load():
        history, best_weights = History(**saved[1]), select_prefix(saved[0], "best")
        learner.load_state(select_prefix(saved[0], "state"))
        logger.info("resumed after epoch %g", history.curve[-1]["epoch"])
    start_time = time.perf_counter() - history.seconds
    for step in range(len(history.curve) + 1, epochs * part_count + 1):
        epoch = step if part_count == 1 else step / part_count
        training_loss = loss_unit * _check_loss_finite(learner.train_epoch(), "training", epoch)
        loss = _check_loss_finite(validate(), "validation", epoch)
        logger.info("epoch %g: training %.5f, validation %.5f", epoch, training_loss, loss)
        history.curve.append({"epoch": epoch, "training": training_loss, "validation": loss})
        history.seconds = time.perf_counter() - start_time
        if loss < history.best_loss - MIN_IMPROVEMENT * loss_unit:
            history.best_epoch = step
            best_weights = {name: array.copy() for name, array in learner.get_weights().items()}
        elif step - history.best_epoch >= patience * part_count:
            break
        callback(history)
        if checkpoint and checkpoint.is_due and (state := learner.get_state()) is not None:
            checkpoint.save(
                add_prefix("state", state) | add_prefix("best", best_weights), asdict(history)
            )
    learner.load_weights(best_weights)
    history.capped = epochs > 1 and history.best_epoch > (epochs - 1) * part_count
    return history


def run_fixed_epochs(learner: Learner, epoch_count: int, checkpoint: Checkpoint) -> float:
    """Train for `epoch_count` epochs without validation, and return the elapsed seconds."""
    progress: dict[str, Any] = {"epoch": 0, "seconds": 0.0}
    if saved := checkpoint.load():
        progress = saved[1]
        learner.load_state(select_prefix(saved[0], "state"))
    start_time = time.perf_counter() - float(progress["seconds"])
    for epoch in range(progress["epoch"] + 1, epoch_count + 1):
        loss = _check_loss_finite(learner.train_epoch(), "training", epoch)
        logger.info("epoch %d: training %.5f", epoch, loss)
        if checkpoint.is_due and (state := learner.get_state()) is not None:
            progress = {"epoch": epoch, "seconds": time.perf_counter() - start_time}
            checkpoint.save(add_prefix("state", state), progress)
    return time.perf_counter() - start_time


def check_predictions_finite(is_finite: bool) -> None:
    if not is_finite:
        raise DivergenceError(
            "a prediction is not finite: training diverged. Lower the model's learning rate."
        )


def _check_loss_finite(loss: float, loss_name: str, epoch: float) -> float:
    if not math.isfinite(loss):
        raise DivergenceError(
            f"the {loss_name} loss is {loss} in epoch {epoch:g}: training diverged. "
            "Lower the model's learning rate, or raise its penalty."
        )
    return float(loss)
