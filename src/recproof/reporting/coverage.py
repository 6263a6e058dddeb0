"""Notes on how much of a data set its text and graph cover. They hold counts, and no raw values."""

from collections.abc import Iterator
from pathlib import Path

from recproof.core.artifacts import RECORD, Metadata, read_record
from recproof.data.graphs import format_graph_counts
from recproof.reporting.results import View, read_cleaning_logs

_CORPUS_LABELS = {"corpus": "reviews", "titles": "titles"}


def collect_coverage_notes(view: View) -> list[str]:
    """Describe the text and graph of each data set, as the first seed's runs read them."""
    study_plan, notes = view.results.study_plan, []
    logs = read_cleaning_logs(study_plan)
    for dataset in view.members:
        inputs = logs.get(dataset, {}).get("inputs", {})
        import_record = (
            _read_optional_record(Path(inputs["rows"]).parent) if "rows" in inputs else {}
        )
        graph_counts = import_record.get("graph")
        rows_by_share: dict[float, dict[str, None]] = {}
        for row, role, directory, record in _iter_step_inputs(view, dataset):
            graph_counts = graph_counts or record.get("graph")
            if role in _CORPUS_LABELS:
                word_count = (directory / "words.txt").read_bytes().count(b"\n") + 1
                notes.append(
                    f"Vocabulary of the training {_CORPUS_LABELS[role]} of {dataset}: "
                    f"{word_count:,} words."
                )
            if coverage := record.get("coverage"):
                rows_by_share.setdefault(coverage["token_share"], {})[row] = None
        notes += [
            f"Tokens of {dataset} with a pretrained vector: {share:.1%} ({', '.join(rows)})."
            for share, rows in rows_by_share.items()
        ]
        if graph_counts:
            notes.append(f"Graph of {dataset}: {format_graph_counts(graph_counts)}.")
        if "triples" in import_record.get("refused", {}):
            notes.append(f"That coverage is too low, so no model reads the graph of {dataset}.")
    return list(dict.fromkeys(notes))


def _read_optional_record(directory: Path) -> Metadata:
    return read_record(directory) if (directory / RECORD).is_file() else {}


def _iter_step_inputs(view: View, dataset: str) -> Iterator[tuple[str, str, Path, Metadata]]:
    """Yield the row, role, directory and record of each input of the runs, and of its subgraph."""
    study_plan = view.results.study_plan
    runs = dict.fromkeys(
        (cell.row, cell.run)
        for cell in study_plan.cells
        if (cell.dataset, cell.seed) == (dataset, study_plan.study.seeds[0])
    )
    for row, run in runs:
        for role, path in view.results.records.get(run, {}).get("inputs", {}).items():
            if record := _read_optional_record(Path(path)):
                yield row, role, Path(path), record
            if subgraph := record.get("inputs", {}).get("subgraph"):
                yield row, "subgraph", Path(subgraph), _read_optional_record(Path(subgraph))
