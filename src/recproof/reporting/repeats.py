"""The report's sentences on repeated items."""

from recproof.data.splitting.repeats import RepeatRule
from recproof.reporting.results import Results


def describe_repeats(results: Results, output: str | None = None) -> list[str]:
    """Describe each data set's repeat rule, for one output or all. Omit unmeasured data sets.

    The rate is that of the first seed. A seed with the other decision gets its own sentence.
    """
    sentences: dict[tuple[str, str, bool], str] = {}
    for cell in results.study_plan.cells:
        values = results.records.get(cell.evaluation, {}).get("repeats")
        if values and output in (None, cell.output):
            rule = RepeatRule(**values)
            sentences.setdefault(
                (cell.dataset, rule.mode, rule.includes_repeats),
                f"In {cell.dataset} (seed {cell.seed}), {rule.describe()}",
            )
    return list(sentences.values())
