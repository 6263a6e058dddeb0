"""The rating task: predict a user's rating of an item."""

from typing import TYPE_CHECKING

from recproof.tasks import create_lazy_getattr

__all__ = ["Queries", "Ratings"]

if TYPE_CHECKING:
    from recproof.tasks.rating.runtime import Queries, Ratings
else:
    __getattr__ = create_lazy_getattr(__name__, __all__)
