"""Settings of a split that is derived from a held-out split."""

from typing import Literal

from recproof.data.splitting.settings import SplitSettings

Feedback = Literal["ratings", "labels"]
MergedPartitions = tuple[Literal["validation", "test"], ...]


class DerivedSplitSettings(SplitSettings):
    # The held-out partitions whose rows become training rows. They are left empty.
    merged: MergedPartitions = ()
    # If set, each row gets a weight for list models, which is 0 for negative feedback.
    feedback: Feedback | None = None
