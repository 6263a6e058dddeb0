"""The form in which column names are compared."""

import re
import unicodedata


def normalize_name(name: str) -> str:
    """Map `User ID`, `user_id` and `userId` to the same name."""
    if name.isascii():
        return re.sub(r"[^\w:]|_", "", name).lower()
    # `\w` excludes combining marks, which are the vowels of Thai and of the Indic scripts.
    characters = unicodedata.normalize("NFKC", name).lower()
    return "".join(c for c in characters if c == ":" or unicodedata.category(c)[0] in "LMN")
