"""The paper's values alone."""

from recproof.planning.outputs import Published
from recproof.reporting.results import View
from recproof.reporting.table import Table, build_published_columns


def build_table(output: Published, view: View) -> Table:
    rows = list(dict.fromkeys(str(row) for column in output.published.values() for row in column))
    return Table(output.title, "Model", rows, build_published_columns(output.published, rows))
