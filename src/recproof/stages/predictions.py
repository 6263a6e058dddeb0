"""Makes a run of another program's predictions for the test rows that `recproof export` wrote."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.core.artifacts import Job, Metadata
from recproof.core.errors import RecproofError
from recproof.data.custom.cells import Cells
from recproof.data.custom.columns import choose_columns, find_column
from recproof.data.custom.settings import Layout
from recproof.data.custom.table_sources import ColumnRequest, read_cells
from recproof.data.events import IntArray
from recproof.data.splitting.row_ids import compute_row_id_offset, get_row_ids
from recproof.data.splitting.storage import read_catalogue, read_ids, read_partition
from recproof.evaluation.predictions import write_predictions
from recproof.evaluation.settings import EvaluateSettings
from recproof.reporting.csv_format import ESCAPED_FORMULA_PATTERN
from recproof.tasks.base import ImportedPredictions, load_task

_EXCLUDED_SCORE = -1e99
_ID_ROLES = ("user", "item")


def run_stage(job: Job[EvaluateSettings], output_directory: Path) -> Metadata:
    split, task = job.inputs["split"], load_task(job.settings.task)
    roles = ["row", *["item"] * task.scores_item_lists, "prediction"]

    def select_columns(column_names: Sequence[str], file: str) -> dict[str, int]:
        if missing := [role for role in roles if not find_column(column_names, role, role)]:
            raise RecproofError(f"{file}: no column '{missing[0]}'. It needs {', '.join(roles)}.")
        present_roles = [*roles, *(r for r in _ID_ROLES if find_column(column_names, r, r))]
        return choose_columns(column_names, {role: role for role in present_roles}, roles, file)

    request = ColumnRequest(
        lambda column_names: bool(find_column(column_names, "row", "row")), select_columns
    )
    cells = read_cells(job.inputs["file"], request, Layout())
    rows = read_partition(split, "test", "row")["row"]
    row_ids = get_row_ids(rows, compute_row_id_offset(split, task.uses_labels))
    row_indices = pc.index_in(cells.parse_ids("row"), row_ids.cast(pa.large_string()))
    cells.check_rows(
        "row",
        row_indices.is_null(),
        "is no test row of this split. If the data or the split changed, run `recproof export` "
        "and predict again.",
    )
    _check_ids(split, task.scores_item_lists, cells, row_indices)
    if task.scores_item_lists:
        # Programs score excluded items as `-inf`, which the number parser rejects.
        finite_cells = pc.replace_substring_regex(
            cells.table["prediction"], "(?i)^-inf(inity)?$", str(_EXCLUDED_SCORE)
        )
        table = cells.table.drop_columns("prediction").append_column("prediction", finite_cells)
        cells = replace(cells, table=table)
    values = cells.parse_numeric_column("prediction", None)
    cells.check_rows("prediction", pa.array(np.isnan(values)), "is not a number")
    query_indices = task.get_query_indices(split)
    is_predicted = np.isin(query_indices, query_indices[row_indices.to_numpy()])
    if missing_count := np.count_nonzero(~is_predicted & (query_indices >= 0)):
        raise RecproofError(
            f"{cells.file}: {missing_count} of the {len(rows)} test rows are missing"
        )
    is_duplicate = cells.table.select(roles[:-1]).to_pandas().duplicated()
    cells.check_rows("row", pa.array(is_duplicate), "is predicted twice")

    items = np.empty(0, np.int64)
    if task.scores_item_lists:
        items = _find_item_indices(split, cells)
        values = np.where(values <= _EXCLUDED_SCORE, -np.inf, values)

    def reject_values(mask: NDArray[np.bool_], message: str) -> None:
        cells.check_rows("prediction", pa.array(mask), message)

    predictions = ImportedPredictions(row_indices.to_numpy(), values, items, reject_values)
    predicted = task.import_predictions(split, predictions)
    write_predictions(output_directory, "test", rows, predicted, {})
    return {}


def _check_ids(split: Path, is_item_list: bool, cells: Cells, row_indices: pa.ChunkedArray) -> None:
    """Raise if the file's `user` or `item` differs from that of its test row."""
    rows = read_partition(split, "test", "owner", "entry").take(row_indices)
    expected_ids = {
        "user": pa.array(read_ids(split, "owner"), pa.large_string()).take(rows["owner"])
    }
    # In an item list, `item` is a candidate.
    if not is_item_list:
        expected_ids["item"] = read_catalogue(split)["item"].take(rows["entry"])
    for role in filter(cells.__contains__, expected_ids):
        actual, expected = cells.table[role], expected_ids[role]
        is_equal = pc.or_(pc.equal(actual, expected), pc.equal(_unescape_ids(actual), expected))
        is_mismatch = ~is_equal.to_numpy()
        if is_mismatch.any():
            actual, expected = actual.to_pandas(), expected.to_pandas()
            # `pandas.read_csv` turns the id 007 into 7, and NA into an empty cell.
            is_mismatch &= np.asarray(
                (pd.to_numeric(actual, "coerce") != pd.to_numeric(expected, "coerce"))
                & (actual != "")
            )
        cells.check_rows(role, pa.array(is_mismatch), f"is not the {role} of this test row")


def _unescape_ids(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(ids, ESCAPED_FORMULA_PATTERN, r"\1")


def _find_item_indices(split: Path, cells: Cells) -> IntArray:
    catalogue_ids, input_ids = read_catalogue(split)["item"], cells.table["item"]
    items = pc.coalesce(
        pc.index_in(_unescape_ids(input_ids), catalogue_ids), pc.index_in(input_ids, catalogue_ids)
    )
    cells.check_rows("item", items.is_null(), "is no item of this split")
    return np.asarray(items.to_numpy(), np.int64)
