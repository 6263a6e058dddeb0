"""The tokenizer of reviews, titles and entity names."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from recproof.data.segmentation import SEGMENTED_SCRIPT, segment_word

# Stored with each vocabulary. Version 1 has no segmentation and no compatibility normalization.
TOKENIZER_VERSION = 2

# Accents and vowel signs, which `\\w` leaves out.
_MARKS = "".join(
    character
    for character in map(chr, range(0x300, 0x10000))
    if unicodedata.category(character)[0] == "M"
)
_SEGMENT = rf"(?:[^\W_]|[{_MARKS}])+"
_WORD = re.compile(rf"{_SEGMENT}(?:['\u2019]{_SEGMENT})*")


class Token(NamedTuple):
    """A normalized word, and its span in the text before normalization."""

    word: str
    start: int
    end: int


def normalize_word(word: str) -> str:
    """Return the form that a vocabulary has for `word`."""
    return unicodedata.normalize("NFKC", word).lower().replace("\u2019", "'")


def find_tokens(text: str) -> Iterator[Token]:
    """Yield the words of `text`. Morphemes that share a Korean syllable have overlapping spans."""
    for match in _WORD.finditer(text):
        if match[0].isascii() or not SEGMENTED_SCRIPT.search(match[0]):
            yield Token(normalize_word(match[0]), *match.span())
        else:
            yield from _segment_match(match)


def _segment_match(match: re.Match[str]) -> Iterator[Token]:
    # NFC, since NFKC decomposes a Thai vowel that ICU's dictionary has in composed form.
    source, composed = match[0], unicodedata.normalize("NFC", match[0])
    prefix_lengths: range | list[int] = range(len(source) + 1)
    if composed != source:
        prefix_lengths = [len(unicodedata.normalize("NFC", source[:end])) for end in prefix_lengths]
    for word, *span in segment_word(composed):
        start, end = (match.start() + bisect_right(prefix_lengths, index) - 1 for index in span)
        if word := normalize_word(word).strip("'"):
            yield Token(word, start, end)


def find_title_tokens(title: str) -> list[Token]:
    """Return the tokens without a final 's, so that a possessive matches its entity's name."""
    return [Token(word.removesuffix("'s"), start, end) for word, start, end in find_tokens(title)]


def split_words(title: str, tokenizer_version: int = TOKENIZER_VERSION) -> list[str]:
    """Return the words of a title or an entity name."""
    if tokenizer_version == 1:
        words = (unicodedata.normalize("NFC", word.lower()) for word in _WORD.findall(title))
        return [word.replace("\u2019", "'").removesuffix("'s") for word in words]
    return [token.word for token in find_title_tokens(title)]
