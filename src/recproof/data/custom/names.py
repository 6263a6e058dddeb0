"""Identifiers for a user's column and file names, in any script."""

import re
import unicodedata
from collections.abc import Iterable

from recproof.data.io.column_names import normalize_name

_MAX_CHARACTERS = 60
# An identifier can be part of a file name, which has at most 255 bytes.
_MAX_BYTES = 180
_LETTER_CATEGORIES = ("Ll", "Lo", "Lm", "Nd")


def _make_identifier(name: str) -> str:
    identifier = ""
    for character in unicodedata.normalize("NFC", name.lower()):
        category = unicodedata.category(character)
        is_in_word = bool(identifier) and not identifier.endswith("-")
        if category in _LETTER_CATEGORIES or (is_in_word and category.startswith("M")):
            identifier += character
        elif is_in_word:
            identifier += "-"
    return identifier.rstrip("-")[:_MAX_CHARACTERS].encode()[:_MAX_BYTES].decode(errors="ignore")


def make_identifiers(column_names: Iterable[str]) -> list[str]:
    """Return a unique identifier for each name: its words in lower case and NFC, joined by `-`."""
    names, keys = [], {""}
    for position, name in enumerate(map(_make_identifier, column_names), 1):
        names.append(f"{name or 'column'}-{position}" if normalize_name(name) in keys else name)
        keys.add(normalize_name(names[-1]))
    return names


def _strip_accents(name: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", normalize_name(name)))


def find_identifier(name: str, identifiers: Iterable[str]) -> str | None:
    """Return the identifier of `name`. Accents are ignored if no identifier matches with them."""
    identifiers = list(identifiers)
    for normalize in (str, normalize_name, _strip_accents):
        key = normalize(_make_identifier(name))
        if len(matches := [i for i in identifiers if normalize(i) == key]) == 1:
            return matches[0]
    return None


def normalize_value(value: str) -> str:
    """Return the form in which context values and tags are compared."""
    return unicodedata.normalize("NFC", value.strip().lower())
