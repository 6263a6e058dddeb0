"""Limits on one page's markup, which keep the cost of reading it linear in its size."""

# libxml2 drops the rest of a page at a depth of 2,048, without an error.
MAX_HTML_DEPTH = 2_000
MAX_DEPTH = 64
MAX_NODE_COUNT = 1_000_000
# References and page-wide selectors let a small page repeat one long value in every review.
MAX_CHARACTER_COUNT = 50_000_000


class MarkupError(Exception):
    """A page's reviews cannot be read. The message is the page's outcome in the summary."""


class CharacterCounter:
    def __init__(self) -> None:
        self.count = 0

    def add_texts(self, *texts: str | None) -> None:
        self.count += sum(len(text) for text in texts if text)
        if self.count > MAX_CHARACTER_COUNT:
            raise MarkupError(f"with values that expand past {MAX_CHARACTER_COUNT:,} characters")


def check_node_count(node_count: int) -> None:
    if node_count > MAX_NODE_COUNT:
        raise MarkupError(f"with more than {MAX_NODE_COUNT:,} markup nodes")


def create_depth_error(limit: int = MAX_DEPTH) -> MarkupError:
    return MarkupError(f"with markup nested deeper than {limit:,} levels")
