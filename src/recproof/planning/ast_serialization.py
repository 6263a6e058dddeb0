"""Serialize a syntax tree identically on every Python version, without its docstrings.

The output of `ast.unparse` and `ast.dump` changes between versions.
"""

import ast


def serialize_ast(node: object) -> str:
    if isinstance(node, list):
        return f"[{','.join(map(serialize_ast, _remove_docstrings(node)))}]"
    if isinstance(node, ast.Constant | ast.MatchSingleton):
        # repr() escapes according to the interpreter's Unicode database. ascii() does not.
        return f"{type(node).__name__}({node.value!a})"
    if isinstance(node, ast.AST):
        # Omit empty fields, so that a field added by a later version has no effect until used.
        values = {name: serialize_ast(value) for name, value in ast.iter_fields(node) if value}
        fields = [f"{name}={value}" for name, value in values.items() if value != "[]"]
        return f"{type(node).__name__}({','.join(fields)})"
    return ascii(node)


def _remove_docstrings(nodes: list[object]) -> list[object]:
    """Remove every string statement, which includes attribute docstrings."""
    return [
        node
        for node in nodes
        if not (
            isinstance(node, ast.Expr)
            and isinstance(node.value, ast.Constant)
            and isinstance(node.value.value, str)
        )
    ]
