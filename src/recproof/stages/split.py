"""Divides a cleaned table into training, validation and test rows."""

import shutil
from pathlib import Path

import numpy as np

from recproof.core.artifacts import Job, Metadata
from recproof.core.errors import RecproofError
from recproof.data.batches import read_table
from recproof.data.graphs import get_graph_path
from recproof.data.items import ITEMS
from recproof.data.schema import DROPPED, INTERACTIONS
from recproof.data.splitting.candidates import write_candidates
from recproof.data.splitting.partitions import assign_rows, count_reserved_rows
from recproof.data.splitting.repeats import write_repeat_rule
from recproof.data.splitting.settings import SplitSettings
from recproof.data.splitting.storage import write_split


def run_stage(job: Job[SplitSettings], output_directory: Path) -> Metadata:
    table, splitting = read_table(job.inputs["clean"] / INTERACTIONS), job.settings.splitting
    partitions = assign_rows(table, splitting, job.settings.seed)
    for seed in job.settings.spared:
        test_rows = assign_rows(table, splitting, seed)["test"]
        partitions["validation"] = partitions["validation"][
            ~np.isin(partitions["validation"], test_rows)
        ]
    if not len(partitions["validation"]):
        raise RecproofError("every validation row is some seed's test row. Tune with fewer seeds.")
    write_split(table, partitions, output_directory, read_table(job.inputs["clean"] / ITEMS))
    graph = job.inputs["clean"].glob(get_graph_path(Path(), "*").name)
    for file in (*graph, job.inputs["clean"] / DROPPED):
        shutil.copyfile(file, output_directory / file.name)
    if splitting.repeats != "exclude":
        write_repeat_rule(output_directory, splitting.repeats)
    if splitting.negatives:
        write_candidates(output_directory, splitting.negatives, job.settings.seed)
    metadata: Metadata = {"rows": {partition: len(rows) for partition, rows in partitions.items()}}
    if splitting.folds and splitting.cover:
        metadata["reserved_rows"] = count_reserved_rows(table)
    return metadata
