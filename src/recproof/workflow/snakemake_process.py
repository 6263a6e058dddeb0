"""The main module of a command's Snakemake process. It imports first, and then reads its arguments.

Its one command-line argument is the descriptor of a connection to the parent process.
"""

import gc
import os
import signal
import sys
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle


def main() -> None:
    # Until Snakemake runs, an interrupt is the parent's to report.
    interrupt_handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()
    from recproof.workflow import handlers, inputs  # noqa: F401
    from recproof.workflow.lock import inherit_lock
    from recproof.workflow.parent_watchdog import exit_with_parent
    from recproof.workflow.progress import BAR_VARIABLE
    from recproof.workflow.snakemake_adapter import load_command_line

    run_snakemake = load_command_line()
    gc.freeze()
    gc.enable()
    parent = Connection(int(sys.argv[1]))
    try:
        root, arguments, has_lock = parent.recv()
    except EOFError:
        return
    if has_lock:
        inherit_lock(recv_handle(parent))
    exit_with_parent(parent.fileno())
    signal.signal(signal.SIGINT, interrupt_handler)
    os.chdir(root)
    os.environ[BAR_VARIABLE] = "1"
    sys.argv = ["snakemake", *arguments]
    run_snakemake()


if __name__ == "__main__":
    main()
