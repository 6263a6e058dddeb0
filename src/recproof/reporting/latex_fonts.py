"""Adds the preamble comment and the font switches that a LaTeX table's characters need."""

import re
import unicodedata
from itertools import groupby

_PACKAGES = r"\usepackage{booktabs,graphicx}"
# The characters that pdfLaTeX does not define in the T1 encoding.
_NON_LATIN = re.compile("[^\0-\x7f\xa0-ſ–—‘’“”„…†•€‰™]|[ĦħĸĿŀŉŦŧſ]")
# Scripts whose glyphs are shaped only if fontspec is given their name.
_SHAPED_SCRIPTS = (
    "Arabic Bengali Devanagari Gujarati Gurmukhi Hebrew Kannada Khmer Lao Malayalam Myanmar "
    "Oriya Sinhala Tamil Telugu Thai Tibetan"
).split()


def _switch_font(text: str, family: str) -> str:
    script = unicodedata.name(text[0], "").partition(" ")[0].title()
    options = f"[Script={script}]" if script in _SHAPED_SCRIPTS else ""
    # Chinese and Japanese have no spaces at which a line could break.
    text = re.sub("(?<=[、-鿿])(?=[ぁ-鿿])", r"\\hspace{0pt}", text)
    return rf"{{\fontspec{options}{{{family}}}{text}}}"


def add_font_commands(source: str) -> str:
    """Return the `table` environment `source` under a comment that states its preamble."""
    source = unicodedata.normalize("NFC", source)
    if not (characters := set(_NON_LATIN.findall(source))):
        encoding = r"\usepackage[T1]{fontenc}" * (not source.isascii())
        return f"% Preamble for pdflatex: {_PACKAGES}{encoding}\n{source}"

    from recproof.reporting.fonts import select_fonts

    families = select_fonts(characters)
    body = "".join(
        _switch_font("".join(run), family) if family else "".join(run)
        for family, run in groupby(source, families.get)
    )
    # \tracinglostchars=3 makes a missing glyph an error. By default, TeX omits the character.
    preamble = rf"{_PACKAGES}\usepackage{{fontspec}}\tracinglostchars=3"
    return f"% Preamble for xelatex: {preamble}\n{body}"
