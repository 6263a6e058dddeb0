"""Counts and histograms of the clicks, the titles and the knowledge graph."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

from recproof.data.labels import read_labels
from recproof.data.splitting.storage import HELD_OUT, Partition, read_partition
from recproof.planning.outputs import SingleRowFigure
from recproof.pretraining.linking import Links
from recproof.pretraining.subgraph import Graph
from recproof.pretraining.titles import Titles
from recproof.reporting.coverage import collect_coverage_notes
from recproof.reporting.plotting import create_panels, plot_series
from recproof.reporting.results import View
from recproof.reporting.table import Column, Table, Value, build_published_columns

# Each histogram's axis label and last bin, which includes all greater values.
HISTOGRAMS = {
    "Days from first to last click": 10,
    "Clicks per user": 20,
    "Words per title": 15,
    "Entities per title": 8,
    "Titles per entity": 15,
    "Neighbours per entity": 30,
}
SIZES = ("Users", "Titles", "Labelled rows", "Test rows", "Entities", "Relations", "Triples")


def _read_labelled_rows(split: Path, partition: Partition) -> pd.DataFrame:
    rows = read_partition(split, partition, "owner", "entry", "time").to_pandas()
    return rows.assign(label=read_labels(split, partition)).dropna(subset="label")


def _compute_statistics(view: View, run: Path) -> tuple[list[Value], list[NDArray[Any]]]:
    """Return the values of `SIZES`, and the sample of each of `HISTOGRAMS`."""
    inputs = {role: Path(path) for role, path in view.results.records[run]["inputs"].items()}
    partition_names: tuple[Partition, ...] = ("train", *HELD_OUT)
    partitions = [_read_labelled_rows(inputs["split"], partition) for partition in partition_names]
    rows, titles = pd.concat(partitions), Titles.load(inputs["titles"])
    clicks, links = rows[rows["label"] == 1], Links.load(inputs["links"])
    title_indices, entity_indices = links.get_title_entities(titles.offsets)
    days = neighbours = np.empty(0)
    sizes: list[Value] = [rows["owner"].nunique(), len(titles) - 1, len(rows), len(partitions[-1])]
    if "context" in inputs:
        graph = Graph.load(view.get_input(inputs["context"], "subgraph"))
        sizes += [graph.entity_count, graph.relation_count, len(graph.triples)]
        neighbours = graph.build_adjacency()[: graph.mentioned_count].sum(1)
    else:
        sizes += [len(links.entities), None, None]
    if "time" in rows:
        times = clicks.groupby("entry")["time"]
        days = ((times.max() - times.min()) // 86_400).to_numpy()
    return sizes, [
        days,
        clicks.groupby("owner").size().to_numpy(),
        np.diff(titles.offsets)[1:],
        np.bincount(title_indices, minlength=len(titles))[1:],
        np.bincount(entity_indices),
        neighbours,
    ]


def _iter_statistics(
    output: SingleRowFigure, view: View
) -> Iterator[tuple[str, list[Value], list[Any]]]:
    for dataset, run in view.get_first_runs(output.rows[0]):
        yield dataset, *_compute_statistics(view, run)


def build_table(output: SingleRowFigure, view: View) -> Table:
    columns, lines = [], [*SIZES, *HISTOGRAMS]
    for dataset, sizes, samples in _iter_statistics(output, view):
        means = [round(float(values.mean()), 1) if len(values) else None for values in samples]
        columns.append(Column("Measured", dataset, [*sizes, *means], digits=None))
    note = (
        "The graph is the titles' entities and all that are one hop away. The last six lines are "
        "the means of the histograms, whose last bins hold all greater values too."
    )
    columns += build_published_columns(output.published, lines)
    return Table(output.title, "", lines, columns, [note, *collect_coverage_notes(view)])


def plot_figure(output: SingleRowFigure, view: View) -> Figure:
    figure, all_axes = create_panels(len(HISTOGRAMS))
    for series_index, (dataset, _, samples) in enumerate(_iter_statistics(output, view)):
        for axes, last_bin, values in zip(all_axes, HISTOGRAMS.values(), samples, strict=True):
            if len(values):
                bin_counts = np.bincount(
                    values.clip(max=last_bin).astype(int), minlength=last_bin + 1
                )
                style = {"label": dataset, "drawstyle": "steps-mid", "markersize": 2}
                plot_series(
                    axes, range(last_bin + 1), list(bin_counts / len(values)), series_index, **style
                )
    for axes, name in zip(all_axes, HISTOGRAMS, strict=True):
        axes.set(xlabel=name, ylabel="Share", ylim=0)
        axes.locator_params("x", integer=True)
        if axes.lines:
            axes.legend()
    return figure
