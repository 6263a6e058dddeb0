"""Create the environment of `gensim_script.py` with uv. `make setup` runs this module."""

import os
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from recproof.core.errors import RecproofError
from recproof.core.script_metadata import read_script_metadata

SCRIPT_PATH = Path(__file__).with_name("gensim_script.py")


def prepare_environment() -> Path:
    """Return the environment's interpreter. Only the call that creates it uses the network."""
    metadata = read_script_metadata(SCRIPT_PATH)
    # --python overrides .python-version and UV_PYTHON.
    options = ["--quiet", "--no-project", "--no-build", "--python", metadata.requires_python]
    # uv caches the environment of a script on stdin by its metadata instead of its path, so all
    # installations share one. uv locks it during installation.
    result = subprocess.run(
        [find_uv_bin(), "run", *options, "--color", "never", "--script", "-"],
        input=f"{metadata.comment_block}\nimport sys; print(sys.executable)",
        env={name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        reason = " ".join(result.stderr.split()).removeprefix("error: ").rstrip(".")
        raise RecproofError(
            f"uv could not create the gensim environment ({reason}). It requires Python "
            f"{metadata.requires_python}, installed or downloadable, and access to a package "
            f"index. Provide both, then run `python -m {__spec__.name}`."
        )
    return Path(result.stdout.strip())


if __name__ == "__main__":
    try:
        prepare_environment()
    except RecproofError as error:
        sys.exit(f"Error: {error}")
