"""Segments Korean into morphemes with Kiwi, and scripts without spaces into words with ICU."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

_HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\uff66-\uff9f"  # iteration marks, kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
SEGMENTED_SCRIPT = re.compile(f"[{_HANGUL}{_UNSPACED}]")
_SCRIPT_RUN = re.compile(
    f"(?P<hangul>[{_HANGUL}]+)|(?P<unspaced>[{_UNSPACED}]+)|[^{_HANGUL}{_UNSPACED}]+"
)

type Segment = tuple[str, int, int]


def segment_word(word: str) -> Iterator[Segment]:
    """Yield the form, start and end of each segment of `word`, which must be in NFC."""
    for run in _SCRIPT_RUN.finditer(word):
        if run["hangul"]:
            segments = _segment_hangul(run[0])
        elif run["unspaced"]:
            segments = _segment_unspaced(run[0])
        else:
            segments = [(run[0], 0, len(run[0]))]
        for form, start, end in segments:
            yield form, run.start() + start, run.start() + end


@cache
def _load_kiwi() -> Any:
    from kiwipiepy import Kiwi

    # A run has no spaces, so the dictionary of multi-word names would only add loading time.
    return Kiwi(load_multi_dict=False)


@lru_cache(maxsize=1 << 17)
def _segment_hangul(run: str) -> list[Segment]:
    return [(token.form, token.start, token.end) for token in _load_kiwi().tokenize(run)]


def _segment_unspaced(run: str) -> list[Segment]:
    from icu4py.breakers import WordBreaker

    segments, start = [], 0
    for form in WordBreaker(run, "und"):
        segments.append((form, start, start + len(form)))
        start += len(form)
    return segments
