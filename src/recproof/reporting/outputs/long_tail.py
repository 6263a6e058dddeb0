"""The distribution of events over items."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from matplotlib.figure import Figure

from recproof.data.events import IntArray
from recproof.data.splitting.popularity import is_tail
from recproof.evaluation.settings import TAILS
from recproof.planning.outputs import LongTail
from recproof.reporting.plotting import create_panels, plot_series
from recproof.reporting.results import View, read_cleaning_logs
from recproof.reporting.table import Column, Table, Value

TAIL_FRACTIONS = sorted(TAILS.values())
RARE_EVENT_COUNT = 5


def _iter_event_counts(view: View) -> Iterator[tuple[str, IntArray]]:
    """Yield each data set's event counts per item, in descending order."""
    study_plan = view.results.study_plan
    for name in filter(read_cleaning_logs(study_plan).__contains__, view.members):
        with pq.ParquetFile(study_plan.datasets[name].cleaned / "interactions.parquet") as file:
            counts = pc.value_counts(file.read(["item"])["item"]).field("counts").to_numpy()
        yield name, np.sort(counts)[::-1]


def build_table(output: LongTail, view: View) -> Table:
    columns = []
    for name, counts in _iter_event_counts(view):
        values: list[Value] = [
            counts[is_tail(counts, s)].sum() / counts.sum() for s in TAIL_FRACTIONS
        ]
        columns.append(
            Column("Measured", name, [*values, float((counts < RARE_EVENT_COUNT).mean())], 3)
        )
    lines = [f"Events on the {fraction:.0%} tail" for fraction in TAIL_FRACTIONS]
    return Table(
        output.title, "Share of", [*lines, f"Items with under {RARE_EVENT_COUNT} events"], columns
    )


def plot_figure(output: LongTail, view: View) -> Figure:
    figure, (axes,) = create_panels(1)
    for series_index, (name, counts) in enumerate(_iter_event_counts(view)):
        ranks = np.unique(np.linspace(0, 1, 300) ** 2 * (len(counts) - 1) // 1).astype(int)
        percentiles = (100 * ranks / len(counts)).tolist()
        plot_series(axes, percentiles, counts[ranks].tolist(), series_index, label=name, marker="")
    axes.axvline(100 * (1 - TAILS[""]), color="0.6", linewidth=0.7, label="head | tail")
    axes.set(xlabel="Items, from the most popular (%)", ylabel="Events", yscale="log")
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.yaxis.set_minor_formatter(lambda *_: "")
    axes.legend()
    return figure
