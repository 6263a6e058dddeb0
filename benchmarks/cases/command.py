"""From a raw file to a scored table, as one command, against RecBole's. Both train GRU4Rec.

The file is every third user of ml-100k, since RecBole needs many minutes for all. Times are
renumbered so that no tie lets the sides hold out different rows.
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.artifacts import Setup, prepare_setup
from benchmarks.cases.sequences import get_sizes
from benchmarks.processes import call_peer, run_command
from benchmarks.results import Measurement, ResultRow
from recproof.data.events import Timeline
from recproof.models.next_item import gru4rec

FILE, TARGET = "events.csv", 5
RECPROOF_ARGUMENTS = (
    f"compare {FILE} --task next-item --models gru4rec --seeds 1 --cores 1 --out out"
)
RECBOLE_OPTIONS = {"train_batch_size": 256, "learning_rate": 0.01, "dropout_prob": 0.2}
FIRST_TIME = 10**6


def _write_events(split: Path, path: Path, user_stride: int) -> int:
    events = Timeline.from_split(split, "test", "rating").events.to_pandas()
    table = pd.DataFrame(
        {
            "user": events["owner"],
            "item": events["entry"],
            "rating": events["rating"],
            # RecBole keeps times in 32-bit floats, which would tie real ones.
            "time": FIRST_TIME + np.arange(len(events)),
        }
    )[events["owner"] % user_stride == 0]
    table.to_csv(path, index=False)
    return len(table)


def _read_score(scores_path: Path) -> float:
    expected = {"model": "gru4rec", "protocol": "full", "slice": "all", "metric": "ndcg@10"}
    rows = csv.DictReader(scores_path.read_text().splitlines())
    matches = (
        row for row in rows if all(row[name].lower() == value for name, value in expected.items())
    )
    return float(next(matches)["value"])


def run_case(work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    split, settings = prepare_setup("pmn", "ml-100k", "DIN").split, gru4rec.Settings()
    rows = _write_events(split, work_directory / FILE, 30 if quick else 3)
    recproof_result = run_command(
        sys.executable, "-m", "recproof", *RECPROOF_ARGUMENTS.split(), directory=work_directory
    )
    # RecBole waits one epoch more than its `stopping_step`.
    options = RECBOLE_OPTIONS | {"stopping_step": settings.patience - 1, "epochs": settings.epochs}
    sizes = get_sizes(Setup(settings, {}))
    peer_result = call_peer(
        "recbole", "recbole_sequences:run_end_to_end", work_directory, FILE, sizes, options
    )
    yield ResultRow(
        "recbole",
        Measurement(peer_result.seconds, peer_result.return_value, peer_result.mb),
        Measurement(
            recproof_result.seconds,
            _read_score(work_directory / "out/results/own/scores.csv"),
            recproof_result.mb,
        ),
        "ndcg@10",
        f"{rows} events of ml-100k: the whole process, with GRU4Rec stopped on validation; "
        "RecBole's ranking keeps the history's items among the candidates, which lowers its score",
        TARGET,
    )
