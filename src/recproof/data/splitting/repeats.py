"""How often users return to an item, and whether a split's lists include such items."""

from pathlib import Path

import numpy as np

from recproof.core.settings import Settings
from recproof.data.events import Timeline
from recproof.data.splitting.settings import MIN_REPEAT_RATE, RepeatMode
from recproof.data.weights import WEIGHT_COLUMNS, compute_event_weights

FILE = "repeats.json"


class RepeatRule(Settings):
    mode: RepeatMode = "exclude"
    # See `measure_repeat_rate`.
    rate: float = 0.0

    @property
    def includes_repeats(self) -> bool:
        return self.rate >= MIN_REPEAT_RATE if self.mode == "auto" else self.mode == "include"

    def describe(self) -> str:
        """Return the report's sentences on the rate, and on its consequence."""
        reason = "as requested"
        if self.mode == "auto":
            reason = f"as that is {'at least' if self.includes_repeats else 'under'}"
            reason += f" {MIN_REPEAT_RATE:.0%}"
        consequence = (
            "Repeats are scored and recommended"
            if self.includes_repeats
            else "A user's earlier items are not recommended, and a repeat is a miss"
        )
        return (
            f"{self.rate:.1%} of the training rows after a user's first basket repeat an earlier "
            f"item of that user. {consequence}, {reason}."
        )


def measure_repeat_rate(split: Path) -> float:
    """Return the fraction of training events whose item is in an earlier basket of their user.

    Events of a user's first basket cannot be repeats, so they are not counted.
    """
    timeline = Timeline.from_split(split, "train", *WEIGHT_COLUMNS)
    is_positive = compute_event_weights(split, timeline.events) > 0
    items, baskets = timeline.get_column("entry"), timeline.basket_start[is_positive]
    pair_keys = (timeline.start * (items.max() + 1) + items)[is_positive]
    _, first_indices, pair_indices = np.unique(pair_keys, return_index=True, return_inverse=True)
    repeat_count = np.count_nonzero(baskets > baskets[first_indices][pair_indices])
    event_count = int(np.count_nonzero(baskets > timeline.start[is_positive]))
    return int(repeat_count) / max(event_count, 1)


def write_repeat_rule(split: Path, mode: RepeatMode) -> RepeatRule:
    rule = RepeatRule(mode=mode, rate=measure_repeat_rate(split))
    (split / FILE).write_text(rule.model_dump_json(), encoding="utf-8")
    return rule


def read_repeat_rule(split: Path) -> RepeatRule:
    """Return the stored rule. A split without one excludes repeats."""
    path = split / FILE
    return RepeatRule.model_validate_json(path.read_bytes()) if path.exists() else RepeatRule()
