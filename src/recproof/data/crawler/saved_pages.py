"""Reads a directory of saved pages with a site's description. It makes no request."""

import logging
from collections import Counter
from pathlib import Path

from w3lib.encoding import html_to_unicode

from recproof.core.errors import RecproofError
from recproof.core.git_ignore import exclude_from_git, is_workspace
from recproof.data.crawler.pages import READ, Page, is_block_page, read_page
from recproof.data.crawler.site import PageType, Site
from recproof.data.crawler.store import Store

logger = logging.getLogger(__name__)

SUFFIXES = (".html", ".htm", ".xhtml")
BLOCKED = "identified as a captcha or block page"
_WITHOUT_REVIEWS = "without reviews"


def read_saved_pages(site: Site, directory: Path, store: Store) -> dict[str, int]:
    """Add the reviews under `directory` to `store`, and return the page count by outcome."""
    paths = [
        path
        for path in sorted(directory.rglob("*"))
        if path.suffix.lower() in SUFFIXES and path.is_file()
    ]
    if not paths:
        raise RecproofError(f"{directory}: expected a directory with .html files")
    exclude_from_git(paths if is_workspace(directory) else [directory])
    outcome_counts = Counter({READ: 0, _WITHOUT_REVIEWS: 0})
    for path in paths:
        if path.stat().st_size > site.limits.max_bytes:
            raise RecproofError(
                f"{path}: it is larger than limits.max_bytes ({site.limits.max_bytes:,})"
            )
        html = html_to_unicode(None, path.read_bytes())[1]
        # Relative URLs resolve against this, so ids do not depend on the location of `directory`.
        url = path.relative_to(directory).as_posix()
        try:
            page = _read_saved_page(site, html, url)
        except RecproofError as error:
            raise RecproofError(f"{directory}/{error}") from None
        store.add_page(Page(page.reviews))
        outcome_counts[page.outcome] += 1
        if page.outcome not in (READ, _WITHOUT_REVIEWS):
            logger.warning("%s: skipped a page %s", path, page.outcome)
    return outcome_counts


def _read_saved_page(site: Site, html: str, url: str) -> Page:
    page = _read_with_best_layout(site, html, url)
    if page.outcome != READ:
        return page
    has_content = page.reviews or (site.listing and read_page(site, "listing", html, url).links)
    if is_block_page(site, html, bool(has_content or page.links)):
        return Page(outcome=BLOCKED)
    return page if page.reviews else Page(outcome=_WITHOUT_REVIEWS)


def _read_with_best_layout(site: Site, html: str, url: str) -> Page:
    """A file has no page type, so use the layout that yields the most complete reviews."""
    page_types: list[PageType] = ["item", "reviewer"] if site.reviewer else ["item"]
    pages, errors = [], []
    for page_type in page_types:
        try:
            pages.append(read_page(site, page_type, html, url))
        except RecproofError as error:
            errors.append(error)

    def count_complete_reviews(page: Page) -> int:
        return sum(None not in (review.user, review.item, review.rating) for review in page.reviews)

    best_page = max(pages, key=count_complete_reviews, default=Page())
    if errors and not count_complete_reviews(best_page):
        raise errors[0]
    return best_page
