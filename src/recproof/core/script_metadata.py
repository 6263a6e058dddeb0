"""Parse the inline metadata (PEP 723) of a script that runs in its own environment."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ScriptMetadata:
    comment_block: str
    requires_python: str
    pinned_versions: dict[str, str]


def read_script_metadata(script_path: Path) -> ScriptMetadata:
    """Every dependency must have the form `name==version`."""
    lines = script_path.read_text(encoding="utf-8").splitlines()
    block = lines[lines.index("# /// script") : lines.index("# ///") + 1]
    values = tomllib.loads("\n".join(line.removeprefix("#") for line in block[1:-1]))
    pinned_versions = dict(requirement.split("==") for requirement in values["dependencies"])
    return ScriptMetadata("\n".join(block), values["requires-python"], pinned_versions)
