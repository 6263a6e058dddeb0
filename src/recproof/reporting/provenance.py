"""The runs behind a study's cells, and the machines and libraries that they used."""

from collections import defaultdict
from itertools import product

from recproof.core.artifacts import Metadata
from recproof.planning.study_plan import Cell
from recproof.reporting.redaction import strip_absolute_directory
from recproof.reporting.results import Results, View
from recproof.reporting.table import Source


def _describe_run(cell: Cell, record: Metadata) -> str:
    if not (curve := record.get("curve")):
        return f"Seed {cell.seed}: {record['folder']}"
    epochs = f"best at epoch {curve[record['best_epoch'] - 1]['epoch']} of {curve[-1]['epoch']}"
    cap = " (still improving at its cap)" * record["capped"]
    return f"Seed {cell.seed}: {epochs}{cap}, on {record['device']}, {record['folder']}"


def collect_origins(view: View) -> dict[Source, Metadata]:
    """Return the runs and the settings behind each of the output's rows and points."""
    records, origins = view.results.records, {}
    groups = [*view.datasets.values(), *([name] for name in view.members)]
    for datasets, row, point in product(groups, view.output.rows, view.output.get_points()):
        cells = [cell for cell in view.get_cells(datasets, row, point) if cell.run in records]
        if cells:
            settings = (
                records[cells[0].run]["settings"].get("model") or records[cells[0].run]["inputs"]
            )
            origins[view.get_source(datasets, row, point)] = {
                "runs": [_describe_run(cell, records[cell.run]) for cell in cells],
                "settings": ", ".join(
                    f"{name}={strip_absolute_directory(value)}" for name, value in settings.items()
                ),
            }
    return origins


def collect_environment(results: Results) -> dict[str, list[str]]:
    """Return the runs' distinct processors, devices and versions of each library."""
    values = defaultdict(set)
    for cell in results.study_plan.cells:
        record = results.records.get(cell.run, {})
        hardware = {"processor": record.get("processor"), "device": record.get("device_name")}
        for name, value in (hardware | record.get("versions", {})).items():
            if value:
                values[name].add(value)
    return {name: sorted(values[name]) for name in sorted(values)}
