"""Restricts the catalogue to the items that a request allows."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.data.custom.names import find_identifier, normalize_value
from recproof.data.custom.table_sources import format_cell
from recproof.data.items import NUMBER, TAGS
from recproof.data.splitting.storage import UNKNOWN
from recproof.serving.user_histories import UserHistories

logger = logging.getLogger(__name__)

type Values = str | float | Iterable[str | float]
MAX_REPORTED_IDS = 5


def format_values(values: Values) -> list[str]:
    """Convert one value, or a collection of values, to strings."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    return [format_cell(value) for value in values]


def report_unknown_items(ids: list[str], parameter: str) -> None:
    if ids:
        examples = ", ".join(map(repr, ids[:MAX_REPORTED_IDS]))
        suffix = ", ..." * (len(ids) > MAX_REPORTED_IDS)
        logger.warning(f"{parameter}: skipped {len(ids)} unknown item(s): {examples}{suffix}")


def _match_attribute(catalogue: pa.Table, name: str, values: list[str]) -> NDArray[np.bool_]:
    """Mark the items whose attribute `name` has one of `values`, ignoring letter case."""
    columns = {
        column.partition(":")[2]: column
        for column in catalogue.schema.names
        if column.startswith((TAGS, NUMBER))
    }
    if not columns:
        raise RecproofError(f"where {name}: the data has no item attributes (see --items)")
    if (column_name := columns.get(find_identifier(name, columns) or "")) is None:
        raise RecproofError(f"where: {format_unknown_name('attribute', name, columns)}")
    column = catalogue[column_name]
    if column_name.startswith(NUMBER):
        try:
            return np.isin(column.to_numpy(), np.array(values, column.to_numpy().dtype))
        except ValueError:
            raise RecproofError(f"where {name}: expected numbers, not {values}") from None
    tags = pc.utf8_lower(pc.list_flatten(column))
    known_tags = pc.unique(tags).drop_null().to_pylist()
    keys = set(map(normalize_value, values))
    expected_tags = pa.array([t for t in known_tags if normalize_value(t) in keys], tags.type)
    item_indices = pc.list_parent_indices(column).filter(pc.is_in(tags, expected_tags))
    if values and not len(item_indices):
        raise RecproofError(format_unknown_name(f"value of {name}", values[0], known_tags))
    return np.bincount(item_indices.to_numpy(), minlength=len(catalogue)) > 0


@dataclass(frozen=True)
class ItemFilter:
    exclude: Values
    candidates: Values | None
    where: Mapping[str, Values]

    def compute_mask(self, user_histories: UserHistories) -> NDArray[np.bool_]:
        """Mark the catalogue items that pass every condition."""
        mask = np.full(len(user_histories.catalogue), self.candidates is None)
        if self.candidates is not None:
            ids = format_values(self.candidates)
            mask[user_histories.find_items(ids)] = True
            report_unknown_items(user_histories.list_unknown_items(ids), "candidates")
        for name, values in self.where.items():
            mask &= _match_attribute(user_histories.catalogue, name, format_values(values))
        mask[user_histories.find_items(format_values(self.exclude))] = False
        mask[UNKNOWN] = False
        return mask
