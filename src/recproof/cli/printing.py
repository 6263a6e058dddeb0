"""Plain text for the terminal."""

from collections.abc import Iterable, Sequence

from recproof.core.errors import RecproofError


def _escape_control_characters(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, with control characters escaped."""
    lines = [[_escape_control_characters(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def parse_pairs(option: str, arguments: Sequence[str] | None) -> dict[str, str]:
    """Parse the NAME=VALUE `arguments` of `option`."""
    for argument in arguments or ():
        if "=" not in argument:
            raise RecproofError(f"{option} {argument}: write it as NAME=VALUE")
    return dict(argument.split("=", 1) for argument in arguments or ())
