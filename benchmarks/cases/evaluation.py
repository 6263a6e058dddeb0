"""Ranking every user's test item on amazon-beauty with an untrained GRU4Rec, against RecBole.

recproof has one pass for all protocols, so its sampled ranking does the full one too. Its time
includes sampling all four sets of negatives, where RecBole samples one. The weights do not affect
the time, so neither side has a score.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.artifacts import Setup
from benchmarks.cases.sequence_settings import LENGTH
from benchmarks.cases.sequences import get_sizes, prepare_beauty_setup
from benchmarks.processes import call_in_subprocess, call_peer
from benchmarks.ranking import read_sequences
from benchmarks.results import Measurement, ResultRow
from benchmarks.runs import create_run
from benchmarks.timing import measure_warm_median
from recproof.data.splitting.candidates import write_candidates
from recproof.evaluation.ranking_metrics import compute_ranking_metric

NEGATIVES, TARGET = 99, 5
# RecBole's mode, its fastest batch of 128 to 4,096, and how many users it ranks.
# With sampling it encodes a history once per candidate, which is too slow for all users.
PROTOCOLS = {"sampled": (f"uni{NEGATIVES}", 1024, 2000), "full": ("full", 256, None)}


def time_ranking(setup: Setup, protocol: str, work_directory: Path) -> float:
    split = shutil.copytree(setup.split, work_directory / "split")
    run = create_run(Setup(setup.settings, {"split": split}))
    column = "uniform" if protocol == "sampled" else "full"

    def evaluate_ranking() -> None:
        if protocol == "sampled":
            write_candidates(split, NEGATIVES, 0)
        ranks = run.predict(run.load_queries("test"))
        for metric in ("ndcg@10", "hr@10", "mrr"):
            compute_ranking_metric(ranks[f"{column}:above"], ranks[f"{column}:tied"], metric).mean()

    return measure_warm_median(evaluate_ranking, 1)


def run_case(protocol: str, work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    setup = prepare_beauty_setup("gru4rec", work_directory).replace_settings(length=LENGTH)
    (mode, batch_size, max_users), user_count = (
        PROTOCOLS[protocol],
        len(read_sequences(work_directory)),
    )
    timed_user_count = 100 if quick else max_users or user_count
    peer_result = call_peer(
        "recbole",
        "recbole_sequences:time_ranking",
        work_directory,
        get_sizes(setup),
        mode,
        batch_size,
        timed_user_count,
    )
    recproof_result = call_in_subprocess(time_ranking, setup, protocol, work_directory)
    yield ResultRow(
        "recbole",
        Measurement(peer_result.return_value * user_count / timed_user_count, None, peer_result.mb),
        Measurement(recproof_result.return_value, None, recproof_result.mb),
        "",
        f"amazon-beauty, length {LENGTH}: an untrained GRU4Rec ranks {user_count} test items, with "
        "metrics" + f"; the peer's from {timed_user_count} users" * (timed_user_count < user_count),
        TARGET,
        extrapolated=timed_user_count < user_count,
    )
