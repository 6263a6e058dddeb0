"""Terminates a process when its parent exits, so that no orphan writes to the workspace."""

import os
import threading
from multiprocessing.connection import wait


def exit_with_parent(sentinel: int) -> None:
    """`sentinel` is the descriptor of a pipe whose other end the parent process holds."""

    def wait_and_exit() -> None:
        wait([sentinel])
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
