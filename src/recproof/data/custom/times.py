"""Reads a column of times, in any common format, as seconds since 1970 (UTC)."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.data.custom.cells import Cells
from recproof.data.custom.settings import Layout
from recproof.data.io.values import YEAR_1973_MS, coarsen_time_unit, is_valid_time

_COMPACT = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(([01]\d|2[0-3])([0-5]\d){1,2})?$"
_DOTTED = r"^\d{1,4}\.\d{1,2}\.\d{2}(\d\d)?$"
_UNDELIMITED = r"^([0-3]?\d)([0-3]\d)((?:19|20)\d\d)$"
_NUMERIC_DATE = r"^(\d{1,4})[/. -]+(\d{1,2})[/., -]+(\d{1,4})(?!\d)[ ,T]*(.*)$"
# Rewrites of formats that the pandas parser would reject or misread.
_REPLACEMENTS = (
    (r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* +", ""),
    (r"(?i)^(\d\d?:[\d:.]+(?: ?[ap]m)?)[ ,]+(.+)$", r"\2 \1"),
    (r" ?(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?$", r" \1"),
    (r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일] ?", r"\1/\2/\3 "),
    (r"^(\d\d)/([A-Za-z]{3})/(\d{4}):", r"\1 \2 \3 "),
    # Oracle's and Excel's DD-MON-YY, with the century that strptime assumes.
    (r"^(\d\d?-[A-Za-z]{3}-)(69|[7-9]\d)\b", r"\g<1>19\2"),
    (r"^(\d\d?-[A-Za-z]{3}-)(\d\d)\b", r"\g<1>20\2"),
    (r"^(\d{8})(\d{4})$", r"\g<1>\g<2>00"),
)
_YEAR = r"^((?:19|20)\d\d)(?:\.0)?$"
_YEAR_MONTH = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])$"
# Excel counts days from 1899-12-30. These are 1970-01-01, and the days from 1950 to 2100.
_EXCEL_EPOCH, _EXCEL_DAYS = 25_569, (18_264, 73_051)
# CST, IST, BST and AST each name several zones, so they are refused.
_ZONE_OFFSETS = {
    **{"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CDT": -5, "EST": -5, "EDT": -4, "AKST": -9},
    **{"AKDT": -8, "HST": -10, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10},
    **{"AEDT": 11, "NZST": 12, "NZDT": 13},
}
_ZONE_NAME = r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?([A-Z]{2,3}T|UTC|MSK)\b(?![+-])"
_TIME_FORMATS = ("%H:%M", "%I:%M %p", "%I:%M:%S %p")


def parse_times(cells: Cells, layout: Layout) -> NDArray[np.float64]:
    """Return seconds since 1970. A missing time is NaN."""
    values = cells.get_nonempty("time")
    if layout.time_unit or values.null_count == len(values):
        return _parse_numeric_times(cells, layout)
    for pattern, date in ((_YEAR, r"\1-01-01"), (_YEAR_MONTH, r"\1-\2-01")):
        if _is_column_match(values, pattern):
            values = pc.replace_substring_regex(values, pattern, date)
            cells = cells.replace_column("time", values.fill_null(""))
    are_dates = _is_column_match(values, f"{_COMPACT}|{_DOTTED}")
    if not are_dates and _is_column_match(values, _UNDELIMITED):
        values = pc.replace_substring_regex(values, _UNDELIMITED, r"\1/\2/\3")
    elif not are_dates and _has_numeric_majority(values):
        return _parse_numeric_times(cells, layout)
    distinct = pc.unique(values).drop_null()
    value_indices = pc.index_in(values, distinct).fill_null(-1).to_numpy()
    texts = pd.Series(distinct.to_pandas(), dtype=object)
    is_non_iso = ~texts.str.fullmatch(r"\d{4}-[\d:.+TZ -]+").astype(bool)
    for pattern, replacement in _REPLACEMENTS:
        texts[is_non_iso] = texts[is_non_iso].str.replace(pattern, replacement, regex=True)
    texts[is_non_iso] = texts[is_non_iso].str.replace(_ZONE_NAME, _replace_zone_name, regex=True)
    has_zone_name = texts[is_non_iso].str.count(_ZONE_NAME).reindex(texts.index, fill_value=0) > 0
    cells.check_unambiguous(
        "time",
        pa.array(np.append(has_zone_name, False)[value_indices]),
        "has an ambiguous time zone name. Write its offset, such as +08:00, or give --time none.",
    )
    texts = _convert_to_iso_dates(texts, cells, value_indices, layout)
    seconds = _parse_seconds(texts, "ISO8601")
    for date_format in (*(f"%Y-%m-%d {time_of_day}" for time_of_day in _TIME_FORMATS), "mixed"):
        # Without a year, the parser would assume the current year.
        is_unparsed = seconds.isna() & texts.str.contains(r"\d{4}\b")
        seconds[is_unparsed] = _parse_seconds(texts[is_unparsed], date_format)
    times: NDArray[np.float64] = np.append(seconds, np.nan)[value_indices]
    cells.check_rows(
        "time",
        pa.array((value_indices >= 0) & ~is_valid_time(times)),
        "is not a time. Write it as YYYY-MM-DD HH:MM:SS, or give --time none.",
    )
    return times


def _is_column_match(values: pa.ChunkedArray, pattern: str) -> bool:
    # The first rows rule out most patterns, at a fraction of the cost.
    return not any(
        pc.all(pc.match_substring_regex(rows, pattern), min_count=0).as_py() is False
        for rows in (values[:1000], values)
    )


def _has_numeric_majority(values: pa.ChunkedArray) -> bool:
    """Return whether most values are numbers, so that an error names one of the others."""
    # A majority in the first rows settles it.
    majority = values[: len(values) // 2 + 1]
    has_century = pc.or_(pc.starts_with(majority, "19"), pc.starts_with(majority, "20"))
    if pc.all(pc.and_not(pc.ascii_is_decimal(majority), has_century), skip_nulls=False).as_py():
        return True
    is_number = pc.match_substring_regex(values, r"^[+-]?[\d.,]*\d([eE][+-]?\d+)?$")
    is_date = pc.match_substring_regex(values, f"{_COMPACT}|{_DOTTED}")
    return bool(pc.mean(pc.and_not(is_number, is_date)).as_py() > 0.5)


def _replace_zone_name(match: re.Match[str]) -> str:
    hours = _ZONE_OFFSETS.get(match[2])
    return match[0] if hours is None else f"{match[1]} {hours:+03}:00"


def _parse_seconds(texts: pd.Series, date_format: str) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        timestamps = pd.to_datetime(texts, format=date_format, utc=True, errors="coerce")
    return (
        timestamps.dt.as_unit("us") - pd.Timestamp(0, tz="UTC").as_unit("us")
    ).dt.total_seconds()


def _parse_numeric_times(cells: Cells, layout: Layout) -> NDArray[np.float64]:
    cells.check_digits("time")
    epoch_values = cells.parse_numeric_column("time", layout.decimal)
    if layout.time_unit == "excel" or (
        not layout.time_unit and _detect_excel_days(cells, epoch_values)
    ):
        epoch_values = np.round((epoch_values - _EXCEL_EPOCH) * 86_400)
    # Milliseconds, microseconds or nanoseconds.
    for _ in range(3):
        if (epoch_values >= YEAR_1973_MS).any():
            epoch_values = coarsen_time_unit(epoch_values)
    is_invalid = ~(is_valid_time(epoch_values) | np.isnan(epoch_values))
    cells.check_rows("time", pa.array(is_invalid), "is not a time since 1970")
    return epoch_values


def _detect_excel_days(cells: Cells, epoch_values: NDArray[np.float64]) -> bool:
    """A counter can lie in the same range as day numbers, so the column name must confirm them."""
    is_day = (_EXCEL_DAYS[0] <= epoch_values) & (epoch_values <= _EXCEL_DAYS[1])
    # A counter starts far below this range. 0 stands for an empty date.
    if not is_day.any() or not is_day[epoch_values > 0].all():
        return False
    if not re.search("date|day", cells.column_names["time"], re.IGNORECASE):
        reason = "could be an Excel day number. Give --time-unit excel or --time-unit seconds."
        cells.check_unambiguous("time", pa.array(is_day), reason)
    return True


def _convert_to_iso_dates(
    texts: pd.Series, cells: Cells, value_indices: NDArray[np.integer], layout: Layout
) -> pd.Series:
    """Rewrite the dates that are three numbers. The whole column has one order of day and month."""
    non_iso_texts = texts[~texts.str.match(r"\d{4}-\d\d-\d\d").astype(bool)]
    matches = non_iso_texts.str.extract(_NUMERIC_DATE).dropna()
    if matches.empty:
        return texts
    first, second, third = (matches[n].astype(int) for n in range(3))
    order: str | None = "ymd" if (matches[0].str.len() == 4).all() else layout.dates
    if order is None and (matches[2].str.len() == 4).all():
        if (first > 12).any() or (first == second).all():
            order = "dmy"
        elif (second > 12).any():
            order = "mdy"
    if order is None:
        row = int(np.argmax(value_indices == (first != second).idxmax()))
        reason = "could have its day or its month first. Give --dates dmy, mdy or ymd."
        cells.reject_row("time", row, reason)
    components = dict(zip(order, (first, second, third), strict=True))
    years = components["y"].where(components["y"] >= 100, 1969 + (components["y"] - 69) % 100)
    rewritten = [
        f"{year}-{month:02}-{day:02} {time_of_day}".strip() if month <= 12 else ""
        for year, month, day, time_of_day in zip(
            years, components["m"], components["d"], matches[3], strict=True
        )
    ]
    return pd.Series(rewritten, matches.index, object).combine_first(texts)
