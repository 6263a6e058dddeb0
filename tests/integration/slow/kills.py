"""Kill the demo at seeded random times, and compare its scores with an uninterrupted run's.

python tests/integration/slow/kills.py results/demo/scores.csv
"""

import os
import random
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

KILL_COUNT, MAX_TIMEOUT_SECONDS = 20, 28


def run_with_timeout(timeout, workspace, send_signal):
    process = subprocess.Popen(
        ["snakemake", "--cores", "2", "--quiet", "all"],
        cwd=workspace,
        env=os.environ | {"RECPROOF_CHECKPOINT_SECONDS": "0.2"},
        start_new_session=True,
    )
    try:
        assert process.wait(timeout) == 0
    except subprocess.TimeoutExpired:
        send_signal(process.pid, signal.SIGKILL)
        process.wait()
        return False
    return True


def main(expected_scores_path):
    rng, kill_count = random.Random(0), 0
    while kill_count < KILL_COUNT:
        with TemporaryDirectory() as workspace:
            subprocess.run(["recproof", "init", workspace], check=True)
            # Every second signal goes to Snakemake only, not to its process group.
            while not run_with_timeout(
                rng.uniform(0, MAX_TIMEOUT_SECONDS) if kill_count < KILL_COUNT else None,
                workspace,
                (os.kill, os.killpg)[kill_count % 2],
            ):
                kill_count += 1
                print(f"Kill {kill_count}", flush=True)
            scores = Path(workspace, "results/demo/scores.csv")
            assert scores.read_bytes() == Path(expected_scores_path).read_bytes()
            logs = Path(workspace).glob("logs/train/**/*.log")
            resumed_count = sum("resumed" in log.read_text() for log in logs)
            print(f"Equal scores after {kill_count} kills. {resumed_count} runs resumed.")


if __name__ == "__main__":
    main(*sys.argv[1:])
