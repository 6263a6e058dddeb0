"""Renders a table as LaTeX that goes into a paper as it is."""

import re
from collections.abc import Iterable

from recproof.reporting.latex_fonts import add_font_commands
from recproof.reporting.table import AHEAD_MARK, BEHIND_MARK, Table

# The characters that fit into one column of a two-column page, with two for each column's padding.
MAX_COLUMN_CHARACTERS = 55
_PROSE_CHARACTERS = 45
_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "–": "--",
        BEHIND_MARK: r"$^\dagger$",
        AHEAD_MARK: r"$^\ddagger$",
        "\n": " ",
        "\r": " ",
    }
)
# A title's remark on its relation to the source paper, as in "(the paper's Table 3)".
_REMARK = re.compile(r" \([^()]*\b(paper|appendix|our own)\b[^()]*\)$")


def _escape_text(text: str) -> str:
    return re.sub(r"^-(?=\d)", "$-$", text.translate(_ESCAPES))


def _format_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _count_characters(table: Table) -> int:
    header = [table.corner, *(column.label for column in table.columns)]
    columns = zip(header, *table.format_body(str, "%s"), strict=True)
    return sum(min(max(map(len, cells)), _PROSE_CHARACTERS) + 2 for cells in columns)


def _format_header(table: Table) -> list[str]:
    spans, rules, first_column = [""], "", 2
    for name, width in table.count_group_columns():
        spans.append(rf"\multicolumn{{{width}}}{{c}}{{{_escape_text(name)}}}")
        rules += rf"\cmidrule(lr){{{first_column}-{first_column + width - 1}}}" if name else ""
        first_column += width
    labels = map(_escape_text, [table.corner, *(column.label for column in table.columns)])
    return [*([_format_row(spans), rules] if rules else []), _format_row(labels)]


def render_latex(table: Table) -> str:
    environment = "table*" if _count_characters(table) > MAX_COLUMN_CHARACTERS else "table"
    caption = " ".join([f"{_REMARK.sub('', table.title).removesuffix('.')}.", *table.legend])
    alignments = "".join("p{22em}" if column.is_prose else "r" for column in table.columns)
    lines = [
        *(f"% {_escape_text(note)}" for note in (table.title, *table.notes)),
        rf"\begin{{{environment}}}",
        r"\centering\small",
        rf"\caption{{{_escape_text(caption)}}}",
        rf"\label{{tab:{re.sub('[^a-z0-9]+', '-', table.name)}}}",
        # Each box shrinks the table only if it would not fit.
        r"\resizebox*{!}{\ifdim\totalheight>0.85\textheight0.85\textheight\else\totalheight\fi}{%",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{alignments}}}",
        r"\toprule",
        *_format_header(table),
        r"\midrule",
        *map(_format_row, table.format_body(_escape_text, r"\textbf{%s}")),
        r"\bottomrule",
        r"\end{tabular}}}",
        rf"\end{{{environment}}}",
    ]
    return add_font_commands("\n".join(lines) + "\n")
