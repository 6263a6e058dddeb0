"""Parses dates whose month and weekday names are in any language of the Unicode CLDR."""

import calendar
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from babel import Locale, UnknownLocaleError

from recproof.data.io.values import parse_iso_date

_NAME_DIRECTIVE = re.compile(r"%([AaBb])\.?")
_LETTER = r"[^\W\d]"


@lru_cache
def find_locale(language: str) -> Locale | None:
    """Return the locale of a language tag such as `fr` or `pt-BR`, or None if it is unknown."""
    try:
        return Locale.parse(language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return None


def parse_date(text: str, date_format: str | None, language: str) -> datetime:
    """Parse an ISO date, or one in the `strptime` format. The default time zone is UTC."""
    if not date_format:
        return datetime.fromtimestamp(parse_iso_date(text) or 0, UTC)
    candidates = [(text, date_format)]
    if _NAME_DIRECTIVE.search(date_format) and (locale := find_locale(language)):
        candidates.insert(0, _translate_names(text, date_format, locale))
    for candidate in candidates:
        with suppress(ValueError):
            timestamp = datetime.strptime(*candidate)
            return timestamp.replace(tzinfo=timestamp.tzinfo or UTC)
    raise ValueError(
        f"the date {text!r} does not match the format {date_format!r} in the language "
        f"{language or 'en'!r}. Check `format`, and set `language` in the description."
    )


def _translate_names(text: str, date_format: str, locale: Locale) -> tuple[str, str]:
    """Return `text` with the full names that `strptime` knows, and the format for it."""
    translated, remainder = "", unicodedata.normalize("NFC", text)
    # Names are matched in the format's order, since Spanish `mar` is both Tuesday and March.
    for directive in _NAME_DIRECTIVE.findall(date_format):
        pattern, translations = _compile_names(locale, is_month=directive in "Bb")
        if match := pattern.search(remainder):
            translated += remainder[: match.start()] + translations[(match.lastindex or 1) - 1]
            remainder = remainder[match.end() :]
    return translated + remainder, _NAME_DIRECTIVE.sub(lambda m: f"%{m[1].upper()}", date_format)


@lru_cache
def _compile_names(locale: Locale, is_month: bool) -> tuple[re.Pattern[str], list[str]]:
    """Return a pattern with one group per localized name, and each group's translation."""
    localized = locale.months if is_month else locale.days
    full_names = calendar.month_name if is_month else calendar.day_name
    translations = {
        name.rstrip("."): full_names[index]
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for index, name in localized[context][width].items()
    }
    names = sorted(translations, key=len, reverse=True)
    groups = "|".join(f"({re.escape(name)})" for name in names)
    pattern = re.compile(rf"(?<!{_LETTER})(?:{groups})(?!{_LETTER})\.?", re.IGNORECASE)
    return pattern, [translations[name] for name in names]
