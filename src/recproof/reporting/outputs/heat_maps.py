"""Attention weights between one user's clicks and test rows, for each run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from recproof.data.splitting.storage import read_catalogue, read_partition
from recproof.planning.outputs import HeatMaps
from recproof.reporting.plotting import create_panels, shorten_text
from recproof.reporting.results import View
from recproof.reporting.table import Column, Table, Value
from recproof.tasks.click.runtime import TASK as CLICK_TASK

CLICK_COUNT = 8
CANDIDATE_COUNT = 4
SELECTION_NOTE = (
    f"Of the test rows whose attention is stored, take those that follow at least {CLICK_COUNT} "
    "clicks (or the most that any follows), and the user who has the most of them. Shown are that "
    f"user's first {CANDIDATE_COUNT // 2} of each label, and the {CLICK_COUNT} newest clicks "
    "before them. Weights sum to 1 over the whole history."
)


@dataclass(frozen=True)
class HeatMap:
    name: str
    clicks: list[str]
    candidates: list[str]
    labels: NDArray[np.float64]
    predictions: NDArray[np.float64]
    # Shaped (clicks, candidates).
    weights: NDArray[np.float64]


def _build_heat_map(name: str, run: Path, split: Path) -> HeatMap:
    queries, y_true = CLICK_TASK.load_queries(split, "test"), CLICK_TASK.load_y_true(split, "test")
    predictions = read_partition(run, "test", "prediction", "attention", "attended")
    lengths = predictions["attended"].combine_chunks().value_lengths().to_numpy() * ~np.isnan(
        y_true
    )
    rows = np.flatnonzero(lengths >= min(CLICK_COUNT, lengths.max()))
    user_indices = read_partition(split, "test", "owner")["owner"].to_numpy()[rows]
    rows = rows[user_indices == np.bincount(user_indices).argmax()]
    rows = np.sort(
        np.concatenate([rows[y_true[rows] == y][: CANDIDATE_COUNT // 2] for y in (0, 1)])
    )
    selected_rows = predictions.take(rows).to_pydict()
    events = selected_rows["attended"][0][-CLICK_COUNT:]
    by_event = [
        dict(zip(event_ids, attention, strict=True))
        for event_ids, attention in zip(
            selected_rows["attended"], selected_rows["attention"], strict=True
        )
    ]
    weights = np.array([[row.get(event, 0) for row in by_event] for event in events], float)
    titles = read_catalogue(split)["title"].fill_null("")
    clicks, candidates = (
        titles.take(i).to_pylist() for i in (queries.event_item[events], queries.item[rows])
    )
    return HeatMap(
        name,
        clicks,
        candidates,
        y_true[rows],
        np.array(selected_rows["prediction"]),
        weights.reshape(len(events), len(rows)),
    )


def _iter_heat_maps(output: HeatMaps, view: View) -> Iterator[HeatMap]:
    runs = [(dataset, row, run) for row in output.rows for dataset, run in view.get_first_runs(row)]
    for dataset, row, run in sorted(runs, key=lambda item: view.members.index(item[0])):
        yield _build_heat_map(f"{dataset}, {row}", run, view.get_input(run, "split"))


def build_table(output: HeatMaps, view: View) -> Table:
    labels: list[str] = []
    lines: list[list[Value]] = []
    for heat_map in _iter_heat_maps(output, view):
        blank = [None] * CANDIDATE_COUNT
        for n, title in enumerate(heat_map.candidates):
            labels.append(f"{heat_map.name}: test row {n + 1}, label {heat_map.labels[n]:g}")
            lines.append([title, *blank[:n], float(heat_map.predictions[n]), *blank])
        for n, title in enumerate(heat_map.clicks):
            labels.append(f"{heat_map.name}: click {n + 1}")
            lines.append([title, *heat_map.weights[n].tolist(), *blank])
    columns = [Column("", "Title", [line[0] for line in lines], is_prose=True)]
    columns += [
        Column("Test row", str(n), [line[n] for line in lines], 3)
        for n in range(1, CANDIDATE_COUNT + 1)
    ]
    note = "A test row's line has its prediction, and a click's line its attention weights."
    return Table(output.title, "", labels, columns, [note, SELECTION_NOTE])


def plot_figure(output: HeatMaps, view: View) -> Figure:
    maps = list(_iter_heat_maps(output, view))
    figure, all_axes = create_panels(len(maps) or 1)
    for axes, heat_map in zip(all_axes, maps, strict=False):
        figure.colorbar(axes.pcolormesh(heat_map.weights, cmap="Blues", vmin=0), label="Attention")
        outcomes = zip(heat_map.labels, heat_map.predictions, strict=True)
        tick_labels = [f"{n}\n{label:g}\n{p:.2f}" for n, (label, p) in enumerate(outcomes, 1)]
        axes.set_xticks(np.arange(len(tick_labels)) + 0.5, tick_labels, fontsize=6.5)
        clicks = [shorten_text(title, 24) for title in heat_map.clicks]
        axes.set_yticks(np.arange(len(clicks)) + 0.5, clicks, fontsize=6.5)
        axes.set_xlabel("Test row, label, prediction")
        axes.set_title(heat_map.name, loc="right")
        axes.invert_yaxis()
    return figure
