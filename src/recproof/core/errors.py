"""The one exception that is shown to users without a traceback."""

import difflib
from collections.abc import Iterable


class RecproofError(Exception):
    """An error in the user's settings or data. The message says how to fix it."""


def format_unknown_name(category: str, name: str, known_names: Iterable[str]) -> str:
    """Format an error message with the closest match in `known_names`, or else all of them."""
    names = sorted(known_names)
    matches = difflib.get_close_matches(name.lower(), names, n=1)
    hint = f"Did you mean '{matches[0]}'?" if matches else f"Known: {', '.join(names) or 'none'}."
    return f"unknown {category} '{name}'. {hint}"
