"""Time recproof against its peers on one core, and write benchmarks/results.csv.

Run it from the repository root. If cases are named, only their rows are replaced.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cases import (
    clicks,
    command,
    commands,
    evaluation,
    graphs,
    hft,
    linker,
    lists,
    sequences,
    serving,
    texts,
    tokenizer,
)
from benchmarks.processes import SubprocessError
from benchmarks.results import ResultRow, format_record, save_rows

RESULTS_PATH = Path(__file__).with_name("results.csv")
# A case takes an empty working directory and the value of --quick.
CASES: dict[str, Callable[[Path, bool], Iterator[ResultRow]]] = {
    **{name: partial(texts.run_case, name) for name in texts.MODELS},
    **{name: partial(sequences.run_time_to_score_case, name) for name in sequences.PEERS},
    **{f"{name}-epoch": partial(sequences.run_epoch_case, name) for name in sequences.SAME_EPOCH},
    **{name: partial(clicks.run_case, name) for name in clicks.MODELS},
    **{name: partial(graphs.run_case, name) for name in graphs.PEER_SETTINGS},
    "hft": hft.run_case,
    **{f"{name}-ranking": partial(evaluation.run_case, name) for name in evaluation.PROTOCOLS},
    **{name: partial(lists.run_case, name) for name in lists.CASES},
    "command": command.run_case,
    "commands": commands.run_case,
    "demo": commands.run_demo_case,
    "serving": serving.run_case,
    "linker": linker.run_case,
    "tokenizer": tokenizer.run_case,
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--quick", action="store_true", help="shrink the budgets, and save nothing")
    arguments = parser.parse_args()
    failed_cases: list[str] = []
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"unknown case {', '.join(sorted(unknown))}. Known: {', '.join(CASES)}.")
    for case in arguments.cases or CASES:
        start_time = time.perf_counter()
        try:
            with TemporaryDirectory() as work_directory:
                rows = [
                    row.to_record(case)
                    for row in CASES[case](Path(work_directory), arguments.quick)
                ]
        except SubprocessError as error:
            print(f"{case} failed, with {error}", file=sys.stderr, flush=True)
            failed_cases.append(case)
            continue
        for row in rows:
            print(*(f"{name}={text}" for name, text in format_record(row).items() if text))
        print(f"{case} took {time.perf_counter() - start_time:.0f} s", flush=True)
        if not arguments.quick:
            save_rows(RESULTS_PATH, rows, ["case"])
    if failed_cases:
        print("Failed cases, whose rows are unchanged:", *failed_cases, file=sys.stderr)
    return bool(failed_cases)


if __name__ == "__main__":
    sys.exit(main())
