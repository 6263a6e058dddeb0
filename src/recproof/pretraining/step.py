"""The base class with which a model declares its pretraining steps."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import SerializeAsAny

from recproof.core.settings import Settings


class Pretraining(Settings):
    """Settings of `recproof.pretraining.<step>.fit_step`, which reads training rows only."""

    step: ClassVar[str]

    def get_inputs(self) -> "dict[str, Pretraining | Path]":
        """Return the upstream steps and input files of this step, by role."""
        return {}

    def pin_sources(self) -> Self:
        """Return settings that name an immutable version of whatever the step downloads."""
        return self


class PretrainSettings(Settings):
    step: SerializeAsAny[Pretraining]
    seed: int
