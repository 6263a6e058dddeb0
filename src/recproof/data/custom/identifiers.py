"""Spellings of one id: `1` and `1.0`, or `007` and `7`."""

import pyarrow as pa
import pyarrow.compute as pc

type Strings = pa.Array | pa.ChunkedArray
INTEGER_PATTERN = r"^-?\d+$"


def strip_zero_fraction(ids: Strings) -> Strings:
    return pc.replace_substring_regex(ids, r"^(-?(?:0|[1-9]\d*))\.0+$", r"\1")


def mark_float_duplicates(ids: Strings) -> Strings:
    """Return a mask of the ids such as `1.0` for which `ids` has `1` too."""
    stripped_ids = strip_zero_fraction(ids)
    return pc.and_(pc.not_equal(stripped_ids, ids), pc.is_in(stripped_ids, ids))


def normalize_loosely(ids: Strings) -> Strings:
    """Remove what spreadsheets and databases change: leading zeros, `.0` and letter case."""
    return pc.utf8_lower(strip_zero_fraction(pc.replace_substring_regex(ids, r"^0+(\w)", r"\1")))


def find_id_indices(ids: Strings, known_ids: Strings) -> Strings:
    """Return each id's index in `known_ids`, or null. `1.0` finds `1` unless it is known itself."""
    indices = pc.index_in(ids, known_ids)
    if not indices.null_count:
        return indices
    return pc.coalesce(indices, pc.index_in(strip_zero_fraction(ids), known_ids))
