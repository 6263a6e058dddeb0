"""A source file's serialized syntax tree and import statements, cached by the file's content."""

import ast
import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recproof.planning import ast_serialization

# An edit to the code that computes a summary invalidates every cache entry.
_IMPLEMENTATION_HASH = hashlib.sha256(
    Path(__file__).read_bytes() + Path(ast_serialization.__file__).read_bytes()
).digest()


class SyntaxSummary(NamedTuple):
    serialized_tree: str
    # The module of each `import` statement.
    imports: list[str]
    # The names that `from` statements import from each module, which may be relative.
    from_imports: dict[str, list[str]]


def summarize_syntax(content: bytes, path: Path) -> SyntaxSummary:
    """Summarize `content`, the bytes of `path`. An unusable cache only costs the parsing time."""
    try:
        cache_path = _get_cache_path(content)
    except RuntimeError:  # The user has no home directory.
        return _compute_summary(content, path)
    with suppress(OSError, ValueError, TypeError):
        return SyntaxSummary(**json.loads(cache_path.read_bytes()))
    summary = _compute_summary(content, path)
    # Concurrent writers write equal bytes, and a truncated entry is invalid JSON.
    with suppress(OSError):
        cache_path.parent.mkdir(parents=True, exist_ok=True)
        cache_path.write_text(json.dumps(summary._asdict()))
    return summary


def _get_cache_path(content: bytes) -> Path:
    cache_directory = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    key = hashlib.sha256(_IMPLEMENTATION_HASH + content).hexdigest()
    return cache_directory / "recproof/syntax" / f"{key}.json"


def _compute_summary(content: bytes, path: Path) -> SyntaxSummary:
    tree = ast.parse(content, path)
    summary = SyntaxSummary(ast_serialization.serialize_ast(tree), [], {})
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            summary.imports.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = summary.from_imports.setdefault("." * node.level + (node.module or ""), [])
            names.extend(alias.name for alias in node.names)
    return summary
