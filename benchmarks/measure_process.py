"""Run a command on one core, and write its seconds and the peak memory of its largest process.

    python measure_process.py REPORT_PATH COMMAND...

A process inherits its parent's peak memory, so the command needs this minimal parent.
"""

import ctypes
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def main(report_path: str, *command: str) -> int:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    # RUSAGE_CHILDREN covers only reaped processes, and a fork server is otherwise never reaped.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start_time = time.perf_counter()
    status = subprocess.call(command)
    seconds = time.perf_counter() - start_time
    with suppress(ChildProcessError):
        while True:
            os.wait()
    Path(report_path).write_text(
        f"{seconds} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024}"
    )
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
