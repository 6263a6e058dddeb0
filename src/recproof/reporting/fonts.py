"""Selects installed fonts for characters that the default fonts lack."""

import logging
import re
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

logger = logging.getLogger(__name__)
_reported_packages: set[str] = set()


def find_missing_glyphs(text: str) -> set[str]:
    """Return the printable characters of `text` that matplotlib's default font lacks."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    return {c for c in set(text) if c.isprintable() and not font.get_char_index(ord(c))}


@cache
def _list_system_fonts() -> dict[str, font_manager.FontEntry]:
    """Return each installed family's most regular face."""
    manager = font_manager.fontManager
    # matplotlib's cache lacks the fonts that were installed after its first run.
    for path in sorted(set(font_manager.findSystemFonts()) - {e.fname for e in manager.ttflist}):
        with suppress(OSError, RuntimeError):
            manager.addfont(path)
    entries = [
        entry
        for entry in manager.ttflist
        if not entry.fname.startswith(matplotlib.get_data_path()) and Path(entry.fname).exists()
    ]
    entries.sort(key=lambda e: (e.style == "normal", e.weight in (400, "normal"), e.fname))
    return {entry.name: entry for entry in entries}


def _get_cjk_region(characters: str) -> str:
    """Return the suffix of the Noto CJK family whose Han forms suit `characters`."""
    if re.search("[가-힣]", characters):
        return "KR"
    return "JP" if re.search("[ぁ-ヿ]", characters) else "SC"


def select_fonts(characters: set[str]) -> dict[str, str]:
    """Map each character to an installed family that has it. Report those that have none."""
    if not characters:
        return {}
    entries, region = _list_system_fonts(), _get_cjk_region("".join(characters))
    preferred_names = ["Noto Sans", f"Noto Sans CJK {region}"]
    names = sorted(
        entries, key=lambda n: (n not in preferred_names, not n.startswith("Noto Sans"), len(n), n)
    )
    families: dict[str, str] = {}
    for name in names:
        if not (remaining := characters - families.keys()):
            break
        with suppress(OSError, RuntimeError):
            font = FT2Font(entries[name].fname, face_index=entries[name].index)
            if font.scalable:
                families |= {c: name for c in remaining if font.get_char_index(ord(c))}
    _report_missing_glyphs(characters - families.keys())
    return families


def _get_font_package(character: str) -> str:
    if unicodedata.category(character) == "So":
        return "fonts-symbola"
    return (
        "fonts-noto-cjk" if unicodedata.east_asian_width(character) in "WFH" else "fonts-noto-core"
    )


def _report_missing_glyphs(characters: set[str]) -> None:
    if packages := set(map(_get_font_package, characters)) - _reported_packages:
        _reported_packages.update(packages)
        logger.warning(
            f"No installed font has glyphs for {''.join(sorted(characters)[:10])!r}. Install "
            f"{' and '.join(sorted(packages))} (the package names in Debian and Ubuntu), then run "
            "`snakemake --forcerun figures tables`."
        )
