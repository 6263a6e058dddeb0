"""Writes a new workspace's files."""

import filecmp
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from recproof.core.artifacts import CHECKPOINTS
from recproof.core.errors import RecproofError
from recproof.core.git_ignore import is_workspace
from recproof.core.output_files import check_directory_replaceable, check_file_replaceable
from recproof.data.raw_files import RAW
from recproof.planning.jobs import STAGES
from recproof.workflow import TEMPLATE, check_min_version

_MIN_VERSION_PATTERN = re.compile(rb'^MIN_RECPROOF_VERSION = "([\d.]+)"', re.MULTILINE)
BASE_PATHS = (
    "params.yaml",
    "dvc.yaml",
    ".gitignore",
    ".dvcignore",
    "profiles",
    "workflow/curves.json",
)
STUDY_PATHS = ("workflow/studies", "workflow/datasets", "workflow/tuned/public")
# The workflow, `gc` and DVC replace or remove files in these directories.
_MANAGED_DIRECTORIES = (
    *(stage.directory for stage in STAGES.values() if stage.directory != RAW),
    *(Path("results", suite) for suite in ("demo", "public", "paper", "own")),
    Path("workflow/tuned/own"),
    CHECKPOINTS,
)


def check_is_workspace(directory: Path) -> None:
    if not is_workspace(directory):
        raise RecproofError(
            f"{directory.resolve()} is no workspace. Make one with `recproof init`."
        )
    if match := _MIN_VERSION_PATTERN.search((directory / "Snakefile").read_bytes()):
        check_min_version(match[1].decode())


def _list_template_files(with_papers: bool) -> dict[Path, Path]:
    root_paths = [
        TEMPLATE / name for name in (*BASE_PATHS, *STUDY_PATHS * with_papers, "Snakefile")
    ]
    sources = [
        path for top in root_paths for path in (top, *sorted(top.rglob("*"))) if path.is_file()
    ]
    return {path.relative_to(TEMPLATE): path for path in sources}


def check_no_conflicts(directory: Path, with_papers: bool) -> None:
    """Raise if a workspace in `directory` would overwrite a file, now or when it runs."""
    if directory.exists() and not directory.is_dir():
        raise RecproofError(f"{directory} is not a directory. Choose another output path.")
    for name, source in _list_template_files(with_papers).items():
        if not name.name.startswith("."):
            check_file_replaceable(directory / name, partial(filecmp.cmp, source, shallow=False))
    if not is_workspace(directory):
        for name in _MANAGED_DIRECTORIES:
            check_directory_replaceable(directory / name, lambda _: False)


def create_workspace(directory: Path, with_papers: bool) -> None:
    """Copy the template. No file is replaced, and existing ignore files are appended to."""
    check_no_conflicts(directory, with_papers)
    for name, source in _list_template_files(with_papers).items():
        target = directory / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if not target.exists():
            shutil.copyfile(source, target)
        elif source.read_bytes() not in target.read_bytes():
            target.write_bytes(target.read_bytes() + b"\n" + source.read_bytes())


def initialize_dvc(directory: Path) -> None:
    """Run `dvc init`, after `git init` unless `directory` is inside a repository."""
    if (directory / ".dvc").exists():
        return

    def run_command(*command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)

    if not shutil.which("git") or run_command("git", "check-ignore", "Snakefile").returncode == 0:
        options = ["--no-scm"]
    elif run_command("git", "rev-parse", "--show-prefix").stdout.strip():
        options = ["--subdir"]
    else:
        options = ["--no-scm"] * bool(run_command("git", "init").returncode)
    if (process := run_command(sys.executable, "-m", "dvc", "init", *options)).returncode:
        raise RecproofError(
            f"the workspace is written, but `dvc init` failed: {process.stderr.strip()}"
        )
    (directory / ".dvc/config").write_bytes((TEMPLATE / ".dvc/config").read_bytes())
    if "--no-scm" in options:
        run_command(sys.executable, "-m", "dvc", "config", "core.no_scm", "true")
