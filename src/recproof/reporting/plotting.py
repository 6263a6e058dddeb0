"""The shared figure style: print sizes, and series that differ in marker and line style."""

import math
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, NullFormatter

from recproof.reporting.fonts import find_missing_glyphs, select_fonts
from recproof.reporting.table import Column, Measured, Value

PANEL_INCHES = (3.3, 2.4)
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333")
_MARKERS = "os^DvP<X>*h"
_LINE_STYLES = ("-", "--", "-.", ":")


def apply_print_style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(
        {
            "font.size": 8,
            "axes.titlesize": 8.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.formatter.useoffset": False,
            "legend.frameon": False,
            "lines.linewidth": 1.2,
            "lines.markersize": 4,
            "text.parse_math": False,  # A `$` in user data must not start mathtext.
            "pdf.fonttype": 42,  # Journals reject Type 3 fonts.
            "svg.hashsalt": "recproof",  # Makes SVG output deterministic.
        }
    )


def create_panels(panel_count: int, column_count: int = 2) -> tuple[Figure, list[Axes]]:
    column_count = min(column_count, panel_count)
    row_count = math.ceil(panel_count / column_count)
    figure = Figure(
        (PANEL_INCHES[0] * column_count, PANEL_INCHES[1] * row_count), layout="constrained"
    )
    return figure, [
        figure.add_subplot(row_count, column_count, index + 1) for index in range(panel_count)
    ]


def plot_series(
    axes: Axes, xs: Sequence[float], values: Sequence[Value], series_index: int = 0, **style: Any
) -> None:
    """Plot means with error bars of one standard deviation. Non-numeric cells leave a gap."""
    means = [
        v.mean if isinstance(v, Measured) else v if isinstance(v, int | float) else math.nan
        for v in values
    ]
    deviations = [v.sd or math.nan if isinstance(v, Measured) else math.nan for v in values]
    default_style: dict[str, Any] = {
        "color": _COLOURS[series_index % len(_COLOURS)],
        "marker": _MARKERS[series_index % len(_MARKERS)],
        "linestyle": _LINE_STYLES[series_index % len(_LINE_STYLES)],
    }
    has_deviation = not all(map(math.isnan, deviations))
    axes.errorbar(
        xs,
        means,
        deviations if has_deviation else None,
        capsize=2,
        elinewidth=0.7,
        **(default_style | style),
    )


def set_log_axis(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high < 100 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def add_legend_below(figure: Figure) -> None:
    """Add one legend for all panels, and increase the figure's height to fit it."""
    handles_by_label = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if handles_by_label:
        column_count = 2 * min(len(figure.axes), 2)
        figure.set_figheight(
            figure.get_figheight() + 0.16 * math.ceil(len(handles_by_label) / column_count)
        )
        figure.legend(
            handles_by_label.values(),
            handles_by_label,
            loc="outside lower center",
            ncols=column_count,
            fontsize=7,
        )


def _get_panel_title(column: Column) -> str:
    if column.is_published:
        return f"Published: {column.label.partition(', ')[0]}"
    return f"Measured: {column.group}"


def plot_grouped_series(
    columns: list[Column], xs: Sequence[float], xlabel: str, ylabel: str
) -> Figure:
    """Plot a line per column and a panel per group. Published labels are `<data set>, <row>`."""
    groups = [(name, list(members)) for name, members in groupby(columns, _get_panel_title)]
    figure, all_axes = create_panels(len(groups))
    for axes, (name, panel_columns) in zip(all_axes, groups, strict=True):
        for series_index, column in enumerate(panel_columns):
            plot_series(
                axes, xs, column.values, series_index, label=column.label.rpartition(", ")[2]
            )
        axes.set(title=name, xlabel=xlabel, ylabel=ylabel, xticks=xs)
    all_axes[0].legend(fontsize=6.5)
    return figure


def shorten_text(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def plot_bars(axes: Axes, labels: Sequence[str], values: Sequence[float]) -> None:
    """Plot horizontal bars, with the first at the top."""
    axes.barh(range(len(values)), values, color=_COLOURS[0], tick_label=labels)
    axes.invert_yaxis()
    axes.tick_params("y", labelsize=6.5)


def _add_fallback_fonts(figure: Figure) -> None:
    """Append to each text's families the installed ones that have its missing glyphs."""
    # Tick labels get their text only when they are requested or drawn.
    for axes in figure.axes:
        axes.get_xticklabels()
        axes.get_yticklabels()
    texts = figure.findobj(Text)
    characters = find_missing_glyphs("".join(text.get_text() for text in texts))
    if families := sorted(set(select_fonts(characters).values())):
        for text in texts:
            text.set_fontfamily([*text.get_fontfamily(), *families])


def save_figure(figure: Figure, stem: Path, is_synthetic: bool) -> None:
    if is_synthetic:
        figure.suptitle("Measured on synthetic data", fontsize=8, fontstyle="italic")
    _add_fallback_fonts(figure)
    with warnings.catch_warnings():
        # `select_fonts` has reported these once, with the font to install.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from font")
        # Each `savefig` would compute the layout again, which takes longer than drawing.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(f"{stem}.svg", metadata={"Date": None, "Creator": None})
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None, "Creator": None})
