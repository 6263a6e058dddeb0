"""The click task: predict whether a user responds to an item, from the user's history."""

from typing import TYPE_CHECKING

from recproof.tasks import create_lazy_getattr

__all__ = ["Clicks", "Queries"]

if TYPE_CHECKING:
    from recproof.tasks.click.runtime import Clicks, Queries
else:
    __getattr__ = create_lazy_getattr(__name__, __all__)
