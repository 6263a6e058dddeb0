"""Time each job on generated data of increasing size, and write benchmarks/scale.csv.

Seconds and peak memory are those of a new process on one core, including imports. `train`
covers one epoch, its validation, and the predictions for all held-out rows.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.artifacts import prepare_setup, run_missing_jobs
from benchmarks.processes import ProcessResult, SubprocessError, call_in_subprocess
from benchmarks.results import format_record, save_rows
from benchmarks.sampled_ranking import train_and_rank
from benchmarks.workloads import NAME, WORKLOADS, Workload

RESULTS_PATH = Path(__file__).resolve().with_name("scale.csv")


def _run_jobs(workload: Workload, user_count: int) -> Iterator[tuple[str, ProcessResult, str]]:
    sample_size = workload.ranked_users
    is_sampled = sample_size is not None and user_count > sample_size
    for job, result in run_missing_jobs(NAME, NAME, NAME):
        yield job, result, ""
        if job == ("split" if is_sampled else workload.last_job):
            break
    if is_sampled:
        result = call_in_subprocess(train_and_rank, prepare_setup(NAME, NAME, NAME), sample_size)
        sample_seconds, total_seconds = result.return_value
        note = (
            f"ranks a sample of {sample_size} users in each held-out partition, in "
            f"{sample_seconds:.0f} s; all users would take {total_seconds:.0f} s "
            "(extrapolated), so there is no evaluate job"
        )
        yield "train", result, note


def measure_jobs(task: str, times: int) -> Iterator[dict[str, Any]]:
    """Yield one row per job. A failed job yields a final row with its error message."""
    workload = WORKLOADS[task]
    counts = workload.compute_counts(times)

    def build_row(job: str, seconds: float | None, mb: int | None, note: str) -> dict[str, Any]:
        measured = {"job": job, "seconds": seconds, "mb": mb, "note": note}
        return {"task": task, "times": times, **counts, "model": workload.model, **measured}

    with TemporaryDirectory() as workspace, chdir(workspace):
        workload.write_workspace(Path(workspace), times)
        try:
            for job, result, note in _run_jobs(workload, counts["users"]):
                yield build_row(job, result.seconds, round(result.mb), note)
        except SubprocessError as error:
            print(error, file=sys.stderr)
            yield build_row("failed", None, None, str(error).strip().splitlines()[-1])


def parse_factors(text: str) -> list[int]:
    values = [int(field) for field in text.split(",")]
    if min(values) < 1:
        raise ValueError(text)
    return values


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=", ".join(WORKLOADS))
    parser.add_argument("--times", type=parse_factors, default=[1, 10, 100], help="as in 1,10,100")
    parser.add_argument("--quick", action="store_true", help="run at 1x, and save nothing")
    arguments, failed = parser.parse_args(), False
    if unknown := set(arguments.tasks) - set(WORKLOADS):
        parser.error(f"unknown task {', '.join(sorted(unknown))}. Known: {', '.join(WORKLOADS)}.")
    for task in arguments.tasks or WORKLOADS:
        fixed = WORKLOADS[task].only_times
        for times in [1] if arguments.quick else [fixed] if fixed else arguments.times:
            rows = []
            for row in measure_jobs(task, times):
                print(*format_record(row).values(), flush=True)
                rows.append(row)
            failed |= rows[-1]["job"] == "failed"
            if not arguments.quick:
                save_rows(RESULTS_PATH, rows, ["task", "times"])
    return failed


if __name__ == "__main__":
    sys.exit(main())
