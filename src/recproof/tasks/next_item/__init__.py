"""The next-item task: score every catalogue item as the successor of a user's history."""

from typing import TYPE_CHECKING

from recproof.tasks import create_lazy_getattr

__all__ = ["Histories", "Queries", "Sequences", "find_target_ranges"]

if TYPE_CHECKING:
    from recproof.tasks.next_item.runtime import Histories, Queries, Sequences, find_target_ranges
else:
    __getattr__ = create_lazy_getattr(__name__, __all__)
