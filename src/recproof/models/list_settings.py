"""Settings that list models share."""

from importlib import import_module
from typing import Any, Literal

from recproof.models.settings import ModelSettings
from recproof.training.settings import OptimizerSettings


class _TaskDescriptor:
    """Returns the default task for the class, and `served_task` for an instance."""

    def __get__(self, settings: "ListSettings | None", owner: type) -> str:
        return "top_n" if settings is None else settings.served_task


class ListSettings(ModelSettings):
    """Settings of a model that trains on `Interactions` and scores `UserItems`."""

    task = _TaskDescriptor()

    served_task: str = "top_n"
    """The task of the run. The planner sets it to the study's task."""

    def check_base(self, base: Any) -> None:
        if not isinstance(base, ListSettings):
            raise ValueError(f"the base model {type(base).__module__} must extend ListSettings")

    @classmethod
    def serves_task(cls, task: str) -> bool:
        # A static import would put the module of `TaskSpec` into every list model's key.
        return bool(import_module(f"recproof.tasks.{task}.spec").SPEC.accepts_list_models)

    @classmethod
    def get_task_values(cls, task: str) -> dict[str, str]:
        return {"served_task": task} if cls.serves_task(task) else {}


class NeuralListSettings(ListSettings, OptimizerSettings):
    """Settings of a list model that is a torch network."""

    is_slow = True

    optimiser: Literal["adam"] = "adam"
