import subprocess
import sys

import pytest

from recproof.workflow import TEMPLATE, VERSION
from recproof.workspace.creation import check_is_workspace, create_workspace


def test_new_workspace_records_version_and_newer_one_is_rejected(tmp_path):
    create_workspace(tmp_path, with_papers=False)
    check_is_workspace(tmp_path)
    snakefile = tmp_path / "Snakefile"
    snakefile.write_text(snakefile.read_text().replace(f'"{VERSION}"', '"0.100.0"'))
    with pytest.raises(SystemExit, match=f"needs recproof 0.100.0 or later, but {VERSION} is"):
        check_is_workspace(tmp_path)


def test_snakefile_rejects_release_without_version_check(tmp_path):
    (tmp_path / "recproof/workflow").mkdir(parents=True)
    command = [sys.executable, "-S", TEMPLATE / "Snakefile"]
    process = subprocess.run(command, env={"PYTHONPATH": tmp_path}, capture_output=True, text=True)
    assert process.stderr.startswith(f"Error: this workspace needs recproof {VERSION} or later")
