"""Link prediction scores of each row's entity vectors on held-out triples."""

from itertools import product

from recproof.core.artifacts import read_record
from recproof.planning.outputs import GraphScores
from recproof.reporting.results import NO_ROWS, View
from recproof.reporting.table import Column, Measured, Table, Value, add_published_values

METRIC_TITLES = {"mrr": "Filtered MRR", "hr@10": "Filtered Hits@10"}


def _measure_link_score(view: View, dataset: str, row: str, metric: str) -> Value:
    runs = view.get_runs(dataset, row)
    if isinstance(runs, str):
        return runs
    scores = [read_record(view.get_input(run, "entities")).get("scores") for run in runs]
    return (
        Measured(tuple(run_scores[metric] for run_scores in scores if run_scores))
        if all(scores)
        else NO_ROWS
    )


def build_table(output: GraphScores, view: View) -> Table:
    columns = [
        Column(
            METRIC_TITLES[metric],
            name,
            [_measure_link_score(view, name, row, metric) for row in output.rows],
        )
        for metric, name in product(METRIC_TITLES, view.members)
    ]
    note = (
        "5% of the triples, and at most 1,000, are held out. Each end of each is ranked among all "
        "entities that make no other true triple."
    )
    table = Table(output.title, "Model", output.rows, columns, [note])
    return add_published_values(table, output.published, output.rows)
