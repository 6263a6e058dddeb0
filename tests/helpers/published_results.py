"""Checks that published verdicts and marks agree with their own intervals."""

import csv
import json

from recproof.reporting.findings import UNTESTABLE, decide_verdict
from recproof.reporting.page import CHAPTER, read_verdict_records


def find_marks(table, source_key, reference_key):
    """Yield the marks of the runs `source_key` in the columns whose best row is `reference_key`."""
    for column in table["columns"]:
        if reference_key in [column["cells"][row]["sources"][0]["key"] for row in column["best"]]:
            for cell in column["cells"]:
                if isinstance(cell, dict) and cell["sources"][0]["key"] == source_key:
                    yield cell["text"].lstrip("0123456789.± ")


def check_intervals(record):
    """Check a study's `record` directory, and return the number of marks that were compared."""
    mark_count = 0
    findings = read_verdict_records(record)["findings"]
    chapter = json.loads((record / CHAPTER).read_text())
    with (record.parents[1] / "claims.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["study"] == record.parent.name]
    assert [row["verdict"] for row in rows] == [finding.verdict for finding in findings]
    for finding in (finding for finding in findings if finding.verdict != UNTESTABLE):
        low, high = finding.low, finding.high
        assert finding.verdict == decide_verdict(low, high, finding.min_effect, finding.margin)
        output = chapter["outputs"][finding.output]
        # In these tables, each pair of runs meets in one column, which has the claim's metric.
        if output["kind"] == "comparison" and [f"Test {finding.metric}"] == [
            name for name, *_ in output["table"]["header_spans"][-1] if name
        ]:
            better, worse = (source["key"] for source in finding.sources)
            for pair, marks in (((better, worse), "‡†"), ((worse, better), "†‡")):
                expected = marks[0] if low > 0 else marks[1] if high < 0 else ""
                actual = list(find_marks(output["table"], *pair))
                assert set(actual) <= {expected}
                mark_count += len(actual)
    return mark_count
