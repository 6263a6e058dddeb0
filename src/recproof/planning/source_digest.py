"""Digests of the source that computes an artifact, so that an edit changes its key."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec, resolve_name
from pathlib import Path

from recproof import tasks
from recproof.core.artifacts import compute_sha256
from recproof.core.script_metadata import read_script_metadata
from recproof.models import plugins
from recproof.planning.syntax_summary import summarize_syntax

PACKAGE = "recproof"
_ROOT = Path(__file__).parents[2]
# The libraries whose releases change trained weights, or the settings that a search selects.
KEYED_LIBRARIES = ("icu4py", "kiwipiepy", "optuna", "torch")
# No import reaches a PEP 723 script, so each is listed under the module that locates it.
_SCRIPTS = {"recproof.pretraining.gensim_environment": "gensim_script.py"}
_TEMPLATES = "*.jinja"


@dataclass(frozen=True)
class Source:
    digest: str
    # The imported modules outside the package.
    imports: frozenset[str]
    # The pinned dependencies of the scripts that the modules run.
    script_versions: dict[str, str] = field(default_factory=dict)
    paths: frozenset[Path] = frozenset()
    # The SHA-256 of the bytes of each file that `digest` covers.
    file_hashes: dict[Path, str] = field(default_factory=dict)

    @property
    def libraries(self) -> set[str]:
        return set(map(_get_top_package, self.imports))

    def is_unmodified(self) -> bool:
        return all(
            path.is_file() and compute_sha256(path) == file_hash
            for path, file_hash in self.file_hashes.items()
        )


def _find_module_file(module: str) -> Path | None:
    package, *submodules = module.split(".")
    if module.startswith(f"{plugins.__name__}."):
        stem = Path(plugins.__path__[0], *module.removeprefix(f"{plugins.__name__}.").split("."))
    elif module.startswith(f"{tasks.__name__}.") and submodules[1] in tasks.list_task_names():
        directories = [path for path in tasks.__path__ if Path(path, submodules[1]).is_dir()]
        stem = Path(directories[0], *submodules[1:])
    elif package == PACKAGE:
        stem = _ROOT.joinpath(package, *submodules)
    else:
        spec = find_spec(package)
        origin_path = Path(spec.origin) if spec and spec.origin else Path(package)
        directories = (spec and spec.submodule_search_locations) or [
            str(origin_path.with_suffix(""))
        ]
        stem = Path(next(iter(directories)), *submodules)
    return next(
        (path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None
    )


@cache
def _analyze_module(module: str) -> Source | None:
    """Digest one module without comments, docstrings and formatting, and list its imports."""
    path = _find_module_file(module)
    if path is None:
        return None
    file_hashes = {}

    def read_file(file_path: Path) -> bytes:
        content = file_path.read_bytes()
        file_hashes[file_path] = hashlib.sha256(content).hexdigest()
        return content

    summary = summarize_syntax(read_file(path), path)
    imports = {module.rpartition(".")[0] or module, *summary.imports}
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for relative_name, names in summary.from_imports.items():
        origin = resolve_name(relative_name, package)
        imports.add(origin)
        if _get_top_package(origin) in (PACKAGE, _get_top_package(module)):
            imports.update(f"{origin}.{name}" for name in names)
    digest = hashlib.sha256(summary.serialized_tree.encode())
    if path.name == "__init__.py":
        for template in sorted(path.parent.glob(_TEMPLATES)):
            digest.update(read_file(template))
    script_versions = {}
    if module in _SCRIPTS:
        script_path = path.with_name(_SCRIPTS[module])
        script_versions = read_script_metadata(script_path).pinned_versions
        digest.update(
            summarize_syntax(read_file(script_path), script_path).serialized_tree.encode()
        )
        digest.update(repr(sorted(script_versions.items())).encode())
    return Source(
        digest.hexdigest(), frozenset(imports), script_versions, frozenset([path]), file_hashes
    )


def _get_top_package(module: str) -> str:
    return module.partition(".")[0]


@cache
def analyze_source(modules: tuple[str, ...]) -> Source:
    """Digest `modules` and their transitive imports from the same packages."""
    packages = {PACKAGE, *map(_get_top_package, modules)}
    digests: dict[str, str] = {}
    external_modules: set[str] = set()
    script_versions: dict[str, str] = {}
    paths: set[Path] = set()
    file_hashes: dict[Path, str] = {}
    pending_modules = list(modules)
    while pending_modules:
        module = pending_modules.pop()
        if _get_top_package(module) not in packages:
            external_modules.add(module)
        elif module not in digests and (source := _analyze_module(module)):
            digests[module] = source.digest
            script_versions |= source.script_versions
            paths |= source.paths
            file_hashes |= source.file_hashes
            pending_modules.extend(source.imports)
    for library in set(map(_get_top_package, external_modules)).intersection(KEYED_LIBRARIES):
        digests[library] = get_library_release(library)
    digest = hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()
    return Source(
        digest, frozenset(external_modules), script_versions, frozenset(paths), file_hashes
    )


def get_module_digest(module: str) -> str | None:
    """Return the digest of `module` without its imports."""
    source = _analyze_module(module)
    return source.digest if source else None


@cache
def get_library_release(library: str) -> str:
    """Return the version without its local tag (`+cpu`), so that builds share keys."""
    return version(library).partition("+")[0]
