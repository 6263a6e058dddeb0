"""Builds a serving run in its workspace, for a process with another working directory."""

import os
import sys
from pathlib import Path

from recproof.core.errors import RecproofError
from recproof.models.plugins import set_plugin_workspace
from recproof.serving.refitting import build_serving_run


def main(result_path: str, kind: str, root: str, output_root: str, run: str) -> int:
    """Write the run's directory, or else the error message, to `result_path`."""
    os.chdir(root)
    set_plugin_workspace(Path(root))
    try:
        result, status = str(build_serving_run(kind, Path(root), Path(output_root), Path(run))), 0
    except (RecproofError, OSError) as error:
        result, status = str(error), 1
    Path(result_path).write_bytes(os.fsencode(result))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
