"""The highest- and lowest-scored candidates, each with its most attended history events."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from recproof.data.events import Timeline
from recproof.data.splitting.storage import read_catalogue, read_partition
from recproof.planning.outputs import SingleRowFigure
from recproof.reporting.plotting import create_panels, plot_bars, shorten_text
from recproof.reporting.results import View
from recproof.reporting.table import Column, Table, Value, build_table_from_rows
from recproof.tasks.click.runtime import TASK as CLICK_TASK

EVENT_COUNT = 10
SELECTION_NOTE = (
    f"Of the rated test rows with at least {EVENT_COUNT} earlier events (or the most that any "
    "has), the cases are those with the highest and the lowest prediction, whatever their label. "
    f"Each shows the {EVENT_COUNT} events with the largest weights."
)


@dataclass(frozen=True)
class Event:
    title: str
    rating: float
    # A candidate's predicted probability, or an earlier event's attention weight.
    value: float

    @property
    def rating_label(self) -> str:
        return "unrated" if np.isnan(self.rating) else f"rated {self.rating:g}"


def _iter_run_cases(run: Path, split: Path) -> Iterator[tuple[str, Event, list[Event]]]:
    queries, catalogue = CLICK_TASK.load_queries(split, "test"), read_catalogue(split)
    predictions = read_partition(run, "test", "prediction", "attention", "attended")
    predicted = predictions["prediction"].to_numpy()
    lengths = np.array(predictions["attended"].combine_chunks().value_lengths())
    event_indices = Timeline.from_split(split, "test").row_indices
    lengths[np.isnan(CLICK_TASK.load_y_true(split, "test"))] = -1
    rows = np.flatnonzero(lengths >= min(EVENT_COUNT, lengths.max()))

    def create_event(event_index: int, value: float) -> Event:
        item = catalogue.slice(queries.event_item[event_index], 1).to_pylist()[0]
        return Event(item["title"] or item["item"], queries.event_rating[event_index], float(value))

    for name, select_index in (("likely", np.argmax), ("unlikely", np.argmin)):
        row = rows[select_index(predicted[rows])]
        weights, events = (
            predictions[name][row].values.to_numpy() for name in ("attention", "attended")
        )
        top_indices = np.argsort(-weights, kind="stable")[:EVENT_COUNT]
        history = [create_event(events[k], weights[k]) for k in top_indices]
        yield name, create_event(event_indices[row], predicted[row]), history


def _iter_cases(output: SingleRowFigure, view: View) -> Iterator[tuple[str, Event, list[Event]]]:
    for dataset, run in view.get_first_runs(output.rows[0]):
        for name, candidate, history in _iter_run_cases(run, view.get_input(run, "split")):
            yield f"{dataset}, {name}", candidate, history


def build_table(output: SingleRowFigure, view: View) -> Table:
    rows: dict[str, list[Value]] = {}
    for name, candidate, history in _iter_cases(output, view):
        rows[f"{name}: candidate"] = [
            candidate.title,
            candidate.rating_label,
            candidate.value,
            None,
        ]
        for rank, event in enumerate(history, 1):
            rows[f"{name}: {rank}"] = [event.title, event.rating_label, None, event.value]
    columns = [
        Column("", "Title", [], is_prose=True),
        Column("", "Rating", []),
        Column("", "Prediction", [], 3),
        Column("", "Attention", [], 3),
    ]
    return build_table_from_rows(output.title, "Case", rows, columns, [SELECTION_NOTE])


def plot_figure(output: SingleRowFigure, view: View) -> Figure:
    cases = list(_iter_cases(output, view))
    figure, all_axes = create_panels(len(cases) or 1)
    for axes, (name, candidate, history) in zip(all_axes, cases, strict=False):
        labels = [f"{shorten_text(event.title, 24)}, {event.rating_label}" for event in history]
        plot_bars(axes, labels, [event.value for event in history])
        outcome = f"predicted {candidate.value:.2f}, {candidate.rating_label}"
        axes.set_title(f"{name}\n{shorten_text(candidate.title, 34)}\n{outcome}", loc="right")
        axes.set_xlabel("Attention weight")
    return figure
