"""The top-n task: rank the catalogue for each user, who has several held-out items."""

from typing import TYPE_CHECKING

from recproof.tasks import create_lazy_getattr

__all__ = ["Interactions", "UserItems"]

if TYPE_CHECKING:
    from recproof.tasks.user_items import Interactions, UserItems
else:
    __getattr__ = create_lazy_getattr(__name__, __all__)
