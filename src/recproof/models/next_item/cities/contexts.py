"""The windows around each item's occurrences in the training sequences."""

from dataclasses import dataclass

import numpy as np

from recproof.data.baskets import find_basket_ends
from recproof.data.events import IntArray, compute_offsets, expand_ranges
from recproof.tasks.next_item import Histories, Sequences


@dataclass(frozen=True)
class Contexts:
    """Item `i` has the contexts from `bounds[i]` up to `bounds[i + 1]`. None holds its basket."""

    left: Histories
    right: Histories
    bounds: IntArray
    # The item that each context surrounds.
    center_items: IntArray

    @classmethod
    def from_sequences(
        cls, training: Sequences, left_length: int, right_length: int, max_count: int
    ) -> "Contexts":
        """A known item's come from the training rows, and a new one's from its withheld rows."""
        (known, first), (uncut, second) = training.users.joined(), training.uncut.joined()
        items, offsets = np.append(known, uncut), np.append(first, second[1:] + len(known))
        start, end = (bound.repeat(np.diff(offsets)) for bound in (offsets[:-1], offsets[1:]))
        gap_start = np.append(training.basket_start, training.uncut_basket_start + len(known))
        gap_end = find_basket_ends(gap_start)
        start, end = (
            np.maximum(start, gap_start - left_length),
            np.minimum(end, gap_end + right_length),
        )
        is_source = (np.arange(len(items)) < len(known)) | (items >= training.known)
        gaps = np.flatnonzero(is_source & (end - start > gap_end - gap_start))
        gaps = gaps[np.argsort(items[gaps], kind="stable")]
        counts = np.bincount(items[gaps], minlength=len(training.popularity))
        capped_counts = np.minimum(counts, max_count)
        steps, bounds = expand_ranges(np.zeros_like(capped_counts), capped_counts)
        item_starts = compute_offsets(counts)[:-1].repeat(capped_counts)
        gaps = gaps[
            item_starts
            + steps * counts.repeat(capped_counts) // capped_counts.repeat(capped_counts)
        ]
        left = Histories(items, start[gaps], gap_start[gaps])
        return cls(left, Histories(items, gap_end[gaps], end[gaps]), bounds, items[gaps])

    @property
    def counts(self) -> IntArray:
        return np.diff(self.bounds)

    def get_sides(self, contexts: IntArray) -> list[Histories]:
        """Left and right, without the item's other occurrences, which would leak its vector."""
        center_items, sides = self.center_items[contexts], []
        for side in (self.left, self.right):
            items, offsets = side.take(contexts).joined()
            sides.append(
                Histories.from_mask(items, offsets, items != center_items.repeat(np.diff(offsets)))
            )
        return sides

    def join_sides(self, contexts: IntArray) -> Histories:
        """Each context's left and right items, as one history."""
        sides = (self.left.take(contexts), self.right.take(contexts))
        start = np.column_stack([side.start for side in sides]).ravel()
        end = np.column_stack([side.end for side in sides]).ravel()
        items, offsets = Histories(self.left.items, start, end).joined()
        return Histories(items, offsets[:-1:2], offsets[2::2])

    def select_all(self, items: IntArray) -> tuple[IntArray, IntArray]:
        """The contexts' indices, and the offsets that divide them among the items."""
        return expand_ranges(self.bounds[items], self.bounds[items + 1])

    def sample_few(
        self, items: IntArray, max_count: int, rng: np.random.Generator
    ) -> tuple[IntArray, IntArray]:
        sample_counts = rng.integers(1, max_count + 1, len(items))
        sampled_contexts = rng.integers(
            self.bounds[items].repeat(sample_counts), self.bounds[items + 1].repeat(sample_counts)
        )
        return sampled_contexts, compute_offsets(sample_counts)
