"""The code that the Snakemake rules call: inputs, resources, job processes and publication."""

import re
import sys
from pathlib import Path

VERSION = "0.2.0"

_PACKAGE_DIRECTORY = Path(__file__).parent
# The directory with the Snakefile and workflow/. A wheel replaces template_path.txt.
TEMPLATE = (
    _PACKAGE_DIRECTORY / (_PACKAGE_DIRECTORY / "template_path.txt").read_text().strip()
).resolve()
RULES = str(TEMPLATE / "workflow/rules/targets.smk")


def check_min_version(min_version: str) -> None:
    """Exit with an error message if this recproof is older than `min_version`."""
    if _parse_version(VERSION) < _parse_version(min_version):
        sys.exit(
            f"Error: this workspace needs recproof {min_version} or later, "
            f"but {VERSION} is installed. Upgrade it."
        )


def _parse_version(version: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", version)))
