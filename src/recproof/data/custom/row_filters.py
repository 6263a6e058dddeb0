"""Drops and counts the rows that are not interactions: totals, and unselected event types."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.data.custom.cells import Cells
from recproof.data.custom.columns import has_conventional_name
from recproof.data.custom.settings import Layout
from recproof.data.schema import encode_column, encode_values, list_distinct_ids

TOTALS_ROW = "totals row"
MAX_EVENT_TYPES = 50
_SUMMARY_LABEL = (
    r"(?i)^(grand |sub-?|sub )?(totals?|totale|totaal|sum|summe|gesamt|gesamtergebnis|average|avg|"
    r"mean|median|count|итого|合计|合計|总计|총계|합계)( (ratings?|scores?|stars|rows))?:?$"
)
_RULE = r"^[-=:]+$"
_EVENT_VERB = (
    r"(?i)^(pv|buy|play|fav|like|dislike|skip|return|refund|order)$"
    r"|(^|[^a-z]|page|product|item)view|click|cart($|[^o])|purchase|checkout|transaction|impression"
)
# How many rows at the end of a table can be its summary.
_FOOTER_ROWS = 5


def drop_totals(cells: Cells) -> Cells:
    """Drop the summary rows, and the lines of dashes that SQL clients and Markdown write."""
    if (is_rule := _match_ids(cells.table["user"], _RULE)).any():
        is_rule = is_rule & _match_ids(cells.table["item"], _RULE)
        cells = cells.drop_rows(is_rule, "separator line")
    table = cells.table
    ratings = _parse_plain_ratings(table["rating"]) if "rating" in cells else np.zeros(len(table))
    return cells.drop_rows(mark_totals(table["user"], table["item"], ratings), TOTALS_ROW)


def mark_totals(
    users: pa.ChunkedArray, items: pa.ChunkedArray, ratings: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Return a mask of the summary rows. A missing rating is 0 in `ratings`.

    A label such as `Total` can be an id too, so the row's position or rating must confirm it.
    """
    is_labeled = _match_ids(users, _SUMMARY_LABEL) | _match_ids(items, _SUMMARY_LABEL)
    is_total: NDArray[np.bool_] = is_labeled & (ratings > ratings[~is_labeled].max(initial=0))
    if is_labeled.all():
        is_total[:] = False
    footer_start, has_footer = max(len(users) - _FOOTER_ROWS, 0), False
    user_codes = encode_column(users)
    for index in range(footer_start, len(users)):
        # A footer's user has no other row, except in the footer's labeled rows.
        is_same_user = user_codes == user_codes[index]
        is_same_user[footer_start:] &= ~is_labeled[footer_start:]
        is_same_user[index] = False
        if is_same_user.any():
            has_footer = False
            continue
        # In any language, a rating that is the sum of those above it is their total.
        is_sum = (
            index >= _FOOTER_ROWS
            and ratings[:index].max() < ratings[index]
            and np.isclose(ratings[index], ratings[:index].sum())
        )
        has_footer = bool(has_footer or is_labeled[index] or is_sum)
        is_total[index] |= has_footer
    return is_total


def _match_ids(ids: pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    distinct_ids = list_distinct_ids(ids)
    matches = distinct_ids.filter(pc.match_substring_regex(distinct_ids, pattern))
    return np.asarray(pc.is_in(ids, matches)) if len(matches) else np.zeros(len(ids), bool)


def _parse_plain_ratings(values: pa.ChunkedArray) -> NDArray[np.float64]:
    """Any other value is 0. `Cells.parse_numeric_column` reports it, if its row stays."""
    codes, distinct = encode_values(values)
    is_number = pc.match_substring_regex(distinct, r"^-?\d{1,15}([.,]\d+)?$")
    numeric_strings = pc.if_else(is_number, pc.replace_substring(distinct, ",", "."), "0")
    return np.asarray(numeric_strings.cast(pa.float64()))[codes]


def select_events(cells: Cells, layout: Layout) -> Cells:
    """Keep the event types in `layout.events`, or ask for them if the file has several."""
    if "event" not in cells:
        if layout.events not in (None, ("all",)):
            raise RecproofError(f"{cells.file}: --events needs a column. Name it with --event.")
        return cells
    event_types = pc.utf8_lower(cells.table["event"])
    counts = pc.value_counts(event_types)
    counts = counts.take(pc.array_sort_indices(counts.field("counts"), order="descending"))
    names = counts.field("values")[:MAX_EVENT_TYPES].to_pylist()
    if layout.events is None:
        if len(counts) > 1 and (layout.event or _is_event_column(cells, counts.field("values"))):
            listing = ", ".join(
                f"{value_count['values'][:40]!r} ({value_count['counts']:,})"
                for value_count in counts[:10].to_pylist()
            )
            example = "purchase" if "purchase" in names else next(filter(None, names))[:40]
            raise RecproofError(
                f"{cells.file}: the column {cells.column_names['event']!r} has the event types "
                f"{listing}. Name those that count, as in --events {example}, or give "
                "--events all. TYPE=WEIGHT, as in purchase=5,view=1, weights them for list models."
            )
        return cells
    if layout.events == ("all",):
        return cells
    selected = pa.array(list(layout.event_weights), pa.large_string())
    return cells.drop_rows(
        ~np.asarray(pc.is_in(event_types, selected)), "event type not in --events"
    )


def check_event_types(cells: Cells, layout: Layout) -> None:
    """Refuse a name in `layout.events` that no row has, since it is likely misspelled."""
    if "event" in cells and layout.event_weights:
        names = pc.unique(pc.utf8_lower(cells.table["event"])).to_pylist()
        for name in layout.event_weights:
            if name not in names:
                reason = format_unknown_name("event type", name, names[:MAX_EVENT_TYPES])
                raise RecproofError(f"{cells.file}: --events: {reason}")


def _is_event_column(cells: Cells, event_types: pa.Array) -> bool:
    if len(event_types) > MAX_EVENT_TYPES:
        return False
    # Beside ratings, `action` may be a genre, and `type` may be anything.
    return bool(pc.any(pc.match_substring_regex(event_types, _EVENT_VERB)).as_py()) or (
        has_conventional_name(cells.column_names["event"], "event")
        and "rating" not in cells
        and "label" not in cells
    )
