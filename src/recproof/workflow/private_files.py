"""Finds a workspace's private files, and excludes them from git."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from glob import escape
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from recproof.core.errors import RecproofError
from recproof.core.git_ignore import append_patterns, exclude_from_git
from recproof.core.yaml_files import merge_mappings, read_yaml
from recproof.data.custom.settings import CustomData
from recproof.planning.config import PARAMS
from recproof.reporting.page import REPORT
from recproof.workflow.manifest import read_all_manifests

# Settings whose value is the path of an input file.
_PATH_KEYS = ("predictions", "word_file")
_DEFAULT_RECOMMENDATIONS = "recommendations.csv"


def exclude_private_files(root: Path, overrides: Mapping[str, Any] = {}) -> None:
    """Exclude the input files that the workspace declares, and release 1's unfiltered outputs.

    `overrides` holds the values of `--config`. Invalid settings are left to `read_config`.
    """
    params = merge_mappings(_read_settings(root / PARAMS), dict(overrides))
    studies = [_read_settings(path) for path in root.glob("workflow/studies/*.yaml")]
    paths = [root / path for path in _list_data_files(params.get("data"))]
    for template in _find_path_templates([params, *studies]):
        paths += _expand_template(root, template)
    paths += _find_release_1_outputs(root)
    exclude_from_git(path for path in paths if path.exists())
    for study_directory, manifest in read_all_manifests(root):
        suite_directory = study_directory.parent
        if manifest.may_contain_private_data(suite_directory.name):
            append_patterns(suite_directory, [f"/{study_directory.name}", f"/{REPORT}"])


def _find_release_1_outputs(root: Path) -> Iterator[Path]:
    """Yield recommendations, exported splits and saved models, which release 1 did not ignore."""
    yield root / _DEFAULT_RECOMMENDATIONS
    for prefix in ("", "*/", "*/*/"):
        yield from (path.parent for path in root.glob(f"{prefix}seed-[0-9]*/test.*"))
    for prefix in ("*/", "*/*/"):
        directories = (path.parent for path in root.glob(f"{prefix}model.json"))
        yield from (directory for directory in directories if (directory / "data/splits").is_dir())


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        return read_yaml(path)
    except RecproofError:
        return {}


def _list_data_files(declarations: Any) -> Iterator[Path]:
    for declaration in declarations.values() if isinstance(declarations, dict) else ():
        with suppress(ValidationError):
            yield from CustomData.model_validate(declaration, extra="ignore").get_paths().values()


def _find_path_templates(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (value[key] for key in _PATH_KEYS if isinstance(value.get(key), str))
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _find_path_templates(member)


def _expand_template(root: Path, template: str) -> Iterator[Path]:
    """Yield the files that match `template` for any `{dataset}` and `{seed}`."""
    pattern = Path(escape(str(root.resolve() / Path(template).expanduser())))
    relative_pattern = str(pattern.relative_to(pattern.anchor))
    relative_pattern = relative_pattern.replace("{dataset}", "*").replace("{seed}", "[0-9]*")
    return filter(Path.is_file, Path(pattern.anchor).glob(relative_pattern))
