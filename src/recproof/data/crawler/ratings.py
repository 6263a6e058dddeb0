"""Parses a rating that is a number, a fraction or a percentage, and scales it to five stars."""

from recproof.data.io import values

MAX_STARS = 5


def parse_number(text: str) -> float:
    return values.parse_number(text.replace(",", "."), "rating")


def parse_rating(text: str, best: float = MAX_STARS, worst: float | None = None) -> float | None:
    """Return the rating in [0, 5]. A fraction or a percentage overrides `best`.

    0 and -1 mean "unrated" unless the scale includes them.
    """
    numerator, separator, denominator = text.replace("%", "/100").partition("/")
    value = parse_number(numerator)
    if separator:
        best, worst = parse_number(denominator), worst or 0
    if value in (0, -1) and (worst is None or value < worst):
        return None
    origin = min(worst or 0, 0)
    if not origin <= value <= best or origin == best:
        raise ValueError(f"the rating {text!r} is not between {origin:g} and {best:g}")
    return MAX_STARS * (value - origin) / (best - origin)
