"""Rules for ids, numbers, times and texts, shared by row readers and column readers.

The `parse_` functions take one value and raise ValueError. Readers of whole columns apply the same
patterns and functions, which accept scalars and arrays alike.
"""

import html
import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

MAX_TEXT_LENGTH = 1_000_000
# No other id is missing, since a user can be called NA.
MISSING_ID = ""
# Lower-case spellings of a missing context value, and of a missing number, label or time.
MISSING_CATEGORIES = ("", "na", "n/a", "nan", "none", "null", "unk", "unknown")
MISSING_NUMBERS = (*MISSING_CATEGORIES, *"#n/a <na> nat - -- \u2013 \u2014 ? \\n".split())
# Valid in both `re` and Arrow's RE2. A positive exponent is at most 99.
NUMBER_PATTERN = r"^[+-]?(\d+(\.\d*)?|\.\d+)([eE](-\d{1,3}|\+?\d{1,2}))?$"
_NUMBER = re.compile(NUMBER_PATTERN)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
YEAR_1973_MS = 94_694_400_000.0
_YEAR_2200 = 7_258_118_400.0


def parse_id(value: Any) -> str | None:
    if type(value) is not str:
        if value is None:
            return None
        if type(value) is not int:
            raise ValueError(f"the id {value!r} is neither a string nor an integer")
        value = str(value)
    identifier: str = value.strip()
    return None if identifier == MISSING_ID else identifier


def parse_number(value: Any, name: str) -> float:
    """Parse a finite number. `name` describes `value` in the error message."""
    if type(value) is int and value.bit_length() < 64:
        return float(value)
    if type(value) is float:
        number = value
    else:
        text = str(value)
        # Unsigned decimals are most values, and need no regular expression.
        if not (
            text.isdecimal() or text.replace(".", "", 1).isdecimal() or _NUMBER.match(text.strip())
        ):
            raise ValueError(f"the {name} {value!r} is not a number")
        number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"the {name} {value!r} is not finite")
    return number


def parse_nullable_number(cell: str, name: str = "rating") -> float | None:
    """Return None for one of `MISSING_NUMBERS`."""
    return None if cell.lower() in MISSING_NUMBERS else parse_number(cell, name)


def try_parse_number(cell: str) -> float | None:
    """Return None for any invalid number. Item files write arbitrary words for a missing one."""
    try:
        return parse_number(cell, "value")
    except ValueError:
        return None


# Spellings of the ratings that every scale has, so that most rows need no parsing.
_COMMON_STARS = {f"{n / 2:{spec}}": n / 2 for n in range(1, 11) for spec in ("g", ".1f")}


def parse_stars(value: Any, max_rating: int = 5) -> float | None:
    """Parse a rating in (0, `max_rating`], where `max_rating` >= 5. 0 and -1 mean unrated."""
    if type(value) is str and value in _COMMON_STARS:
        return _COMMON_STARS[value]
    if value is None or value == "":
        return None
    stars = parse_number(value, "rating")
    if 0 < stars <= max_rating:
        return stars
    if stars in (0, -1):
        return None
    raise ValueError(f"the rating {value!r} is not between 0 and {max_rating}")


def coarsen_time_unit(ticks: Any) -> Any:
    """Divide by 1,000 the `ticks` since 1970 that are too large to be seconds.

    No date from 1973 to 2200 is valid in two of seconds, milli-, micro- and nanoseconds.
    """
    return ticks / (1.0 + 999.0 * (ticks >= YEAR_1973_MS))


def is_valid_time(seconds: Any) -> Any:
    """Return whether `seconds` since 1970 are in the supported range. NaN is not."""
    return abs(seconds) < _YEAR_2200


def parse_epoch(value: Any) -> float | None:
    """Return seconds since 1970, given seconds or milliseconds."""
    if value is None or value == "":
        return None
    seconds = parse_number(value, "time")
    if is_valid_time(seconds) or is_valid_time(seconds := coarsen_time_unit(seconds)):
        return seconds
    raise ValueError(f"the time {value!r} is not seconds or milliseconds since 1970")


def parse_iso_date(value: Any) -> float | None:
    """Return seconds since 1970, given an ISO date or datetime. The default time zone is UTC."""
    if value is None or value == "":
        return None
    try:
        parsed = datetime.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError(f"the date {value!r} is not written as YYYY-MM-DD") from None
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()


def parse_text(value: Any) -> str:
    """Unescape HTML entities, and replace `<br>` tags with spaces."""
    if value is None:
        return ""
    if not isinstance(value, str):
        raise ValueError(f"the text {value!r} is not a string")
    if len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"the text is longer than {MAX_TEXT_LENGTH:,} characters")
    value = html.unescape(value)
    return (_LINE_BREAK.sub(" ", value) if "<" in value else value).strip()


def parse_tags(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (name.strip().lower() for name in names))))
