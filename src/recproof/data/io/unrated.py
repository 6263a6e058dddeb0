"""Placeholder values that stand for a missing rating."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.core.errors import RecproofError


def _find_placeholder(ratings: NDArray[np.float64]) -> float | None:
    """Return a value that may stand for a missing rating, since it lies apart from the others."""
    values, counts = np.unique(ratings[~np.isnan(ratings)], return_counts=True)
    if not (values > 1).any():
        return None
    if (values < 0).sum() == 1 and (values[0] == -1 or values[0] < -values[-1]):
        return float(values[0])
    outliers = values[abs(values) > 10]
    if len(outliers) == 1 < len(values) and abs(outliers[0]) in (99, 999, 9999):
        return float(outliers[0])
    if values[0] != 0:
        return None
    # On a scale that starts at 0, the ratings just above it are about as frequent.
    max_low_rating = max(values[-1] / 5, min(np.diff(values[1:]), default=1), 1)
    zero_count, low_count = counts[0], counts[(values > 0) & (values <= max_low_rating)].sum()
    # Raters favour the ends of a long scale.
    max_ratio = 3 if values[-1] >= 10 else 1.5
    is_significant = zero_count - max_ratio * low_count > 3 * np.sqrt(zero_count + low_count)
    return 0 if is_significant or (not low_count and zero_count >= 3) else None


def nullify_unrated(rows: pa.Table, unrated: Sequence[float] | None, file: object) -> pa.Table:
    """Set the ratings in `unrated` to null. If it is None, ask about a likely placeholder."""
    ratings = rows["rating"].to_numpy()
    if unrated is None and (value := _find_placeholder(ratings)) is not None:
        raise RecproofError(
            f"{file}: is {value:g} a rating, or none? {(ratings == value).sum():,} of "
            f"{len(ratings):,} rows have it. Say which, with --unrated none or --unrated={value:g}."
        )
    masked_ratings = pa.array(ratings, mask=np.isin(ratings, unrated or []) | np.isnan(ratings))
    return rows.set_column(rows.schema.get_field_index("rating"), "rating", masked_ratings)
