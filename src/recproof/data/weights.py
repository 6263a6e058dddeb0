"""The weight of each event for list models."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.label_rule import parse_label_rule
from recproof.data.schema import WEIGHT
from recproof.data.splitting.storage import read_schema

WEIGHT_COLUMNS = (WEIGHT, "rating")


def compute_event_weights(split: Path, events: pa.Table) -> NDArray[np.float32]:
    """Return the `weight` column, or ones. A rating below the split's threshold has weight 0."""
    weights, names = np.ones(len(events), np.float32), events.schema.names
    if WEIGHT in names:
        weights[:] = events[WEIGHT].fill_null(1).to_numpy()
    threshold = parse_label_rule(read_schema(split)).rating_threshold
    if threshold is not None and "rating" in names:
        weights[events["rating"].to_numpy() < threshold] = 0
    return weights
