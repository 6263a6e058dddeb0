"""Recomputes the plugin digest that release 1 stored in a run's record."""

import ast
import hashlib
from pathlib import Path

_QUOTES = ("'", '"', '"""', "'''")
_DOCUMENTED_NODES = (ast.Module, ast.ClassDef, ast.FunctionDef)


class _QuoteReuser(ast.NodeTransformer):
    """Render f-strings as `ast.unparse` did in early Python 3.12 and 3.13 releases.

    Those chose the delimiter from the literal parts alone, and reused it in replacement fields.
    """

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        literal_text = ""
        for value in node.values:
            if isinstance(value, ast.FormattedValue):
                value.value = self.visit(value.value)
            else:
                literal_text += f"{ast.literal_eval(value)} "
        source = ast.unparse(node).removeprefix("f")
        quote_length = 3 if source.startswith(_QUOTES[2:]) else 1
        quote = next((quote for quote in _QUOTES if quote not in literal_text), None)
        if quote is None:
            return node
        return ast.Name(f"f{quote}{source[quote_length:-quote_length]}{quote}")


def compute_release_1_digests(path: Path) -> set[str]:
    """Return each digest that `path` could have had, since it varied with the Python version."""
    tree = ast.parse(path.read_bytes(), path)
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED_NODES) and ast.get_docstring(node):
            del node.body[0]
    sources = [ast.unparse(tree), ast.unparse(_QuoteReuser().visit(tree))]
    return {hashlib.sha256(source.encode()).hexdigest() for source in sources}
