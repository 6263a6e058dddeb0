"""Removes absolute paths from text that goes into shared results."""

import re

_ABSOLUTE_DIRECTORY = re.compile(r"(?<!\S)/.*/")


def strip_absolute_directory(value: object) -> str:
    """Shorten the absolute path that ends `value`, if there is one, to its file name."""
    return _ABSOLUTE_DIRECTORY.sub("", str(value))
