"""Runs the six papers' studies on a user's data, and checks what `git add -A` stages.

PYTHONPATH=tests/helpers python tests/integration/slow/all_studies_private.py
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from private_data import find_staged_leaks, write_private_files
from workspaces import Workspace

with TemporaryDirectory() as temporary_directory:
    root = Path(temporary_directory, "workspace")
    subprocess.run(["recproof", "init", root], check=True)
    workspace = Workspace(root)
    workspace.edit("params.yaml", "epochs: null", "epochs: 1")
    workspace.set("suite", "own")
    workspace.set("suites.own.seeds", 1)
    workspace.set("data", {"shop": write_private_files(root)})
    subprocess.run(["recproof", "run", "--cores", "1"], cwd=root, check=True)
    print("Private figures:", *root.glob("results/own/*/private/*.svg"))
    leaks = find_staged_leaks(root)
    assert not leaks, leaks
