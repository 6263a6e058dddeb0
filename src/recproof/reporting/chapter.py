"""Describes a study's part of the report as JSON, from which the page is rendered without runs."""

from collections.abc import Iterator
from dataclasses import asdict

from recproof.core.artifacts import Metadata, read_record
from recproof.planning.outputs import Comparison, Ranking
from recproof.planning.study import Protocol
from recproof.planning.study_plan import StudyPlan
from recproof.reporting.flags import list_table_flags
from recproof.reporting.provenance import collect_environment, collect_origins
from recproof.reporting.redaction import strip_absolute_directory
from recproof.reporting.repeats import describe_repeats
from recproof.reporting.results import Results, read_cleaning_logs

_ORDER_DESCRIPTIONS = {
    "random": "chosen at random",
    "time": "each user's newest",
    "global": "the newest of all",
}


def _describe_split(protocol: Protocol) -> str:
    if protocol.order == "last":
        opening = "each user's newest row for testing, and the one before it for validation"
    else:
        opening = (
            f"{100 * protocol.validation:g}% of the rows for validation and "
            f"{100 * protocol.test:g}% for testing, {_ORDER_DESCRIPTIONS[protocol.order]}"
        )
    clauses = {
        ", with the same validation rows and another test fold for each seed": protocol.folds,
        ", from what is left once every user and item has a training row": protocol.cover,
        f"; only {100 * protocol.keep:g}% of the training rows are kept": protocol.keep < 1,
        f"; {100 * protocol.new_items:g}% of the items are withheld": protocol.new_items > 0,
        ". Each model is then trained again on the training and validation rows, for its best "
        "epoch count, and that run is tested": protocol.refit,
    }
    return opening + "".join(clause for clause, applies in clauses.items() if applies)


def _describe_method(results: Results) -> Iterator[str]:
    study = results.study_plan.study
    yield from study.method + describe_repeats(results)
    for name, protocol in study.protocols.items():
        titles = [output.title for output in study.outputs.values() if output.protocol == name]
        subject = "The split" if name == "paper" else f"The split of “{'”, “'.join(titles)}”"
        if titles:
            yield f"{subject}: {_describe_split(protocol)}."
    yield (
        "Data that comes with its own test or validation file keeps it. With only a test file, the "
        "validation fraction applies to the other rows."
    )
    if study.tuned:
        budgets = (f"{d}, {study.tuned.describe_budget(d)}" for d in results.study_plan.datasets)
        yield (
            "The main table's rows, and each row that a claim rests on, were tuned on validation "
            f"rows that no seed of that table tests on. Budgets: {'; '.join(budgets)}. Any other "
            "variant has the settings of the row that it varies."
        )
    seeds = ", ".join(map(str, study.seeds))
    yield f"Seeds: {seeds}. A seed sets the training, and selects or draws the split."


def _describe_dataset(study_plan: StudyPlan, name: str, log: Metadata | None) -> Metadata:
    dataset = study_plan.datasets[name]
    if log is None:
        return {"credit": dataset.credit, "counts": {}, "notes": ["It could not be read."]}
    imported = read_record(dataset.imported) if dataset.imported else {}
    attributes = ", ".join(imported.get("attribute_columns", log["settings"]["attributes"]))
    has_titles = "titles" in log["settings"]["knowledge"]
    return {
        "credit": dataset.credit,
        "counts": {
            **{f"Dropped at import: {k}": n for k, n in imported.get("dropped", {}).items()},
            "Rows in": log["rows_in"],
            **{f"Dropped: {reason}": count for reason, count in log["dropped"].items()},
            "Rows out": log["sizes"]["rows"],
        },
        "notes": [
            f"Item columns read as attributes: {attributes or 'none'}.",
            *["Item titles are read too."] * has_titles,
            f"Read from {', '.join(map(strip_absolute_directory, log['inputs'].values()))}.",
            f"Checksum of the cleaned table: {log['table_sha256']}",
        ],
    }


def build_chapter(results: Results, tables: dict[str, Metadata]) -> Metadata:
    """`tables` has each output's `describe_table`. An output without one is shown as private."""
    study_plan, study = results.study_plan, results.study_plan.study
    claim_outputs = {claim.output for claim in study.claims.values()}
    outputs, origins, logs = {}, dict[str, Metadata](), read_cleaning_logs(study_plan)
    for name, output in study.outputs.items():
        view = results.get_view(name)
        output_origins = collect_origins(view)
        origins |= {source.key: origin for source, origin in output_origins.items()}
        outputs[name] = {
            "title": output.title,
            "kind": output.kind,
            "stem": str(study_plan.get_output_directory(name) / name),
            "is_open": name == study.tuned_table,
            "is_evidence": isinstance(output, Comparison | Ranking) or name in claim_outputs,
            "flags": list_table_flags(view),
            "sources": list(map(asdict, output_origins)),
            "table": tables.get(name),
        }
    changes = (strip_absolute_directory(c) for cell in study_plan.cells for c in cell.changes)
    return {
        "paper": study.paper,
        "skipped": study_plan.skipped,
        "outputs": outputs,
        "origins": origins,
        "changes": list(dict.fromkeys(changes)),
        "method": list(_describe_method(results)),
        "departures": study.departures,
        "datasets": {n: _describe_dataset(study_plan, n, logs.get(n)) for n in study_plan.datasets},
        "environment": collect_environment(results),
    }
