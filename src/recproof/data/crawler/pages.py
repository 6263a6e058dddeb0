"""Extracts one page's reviews and links with the selectors of a site's description."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from parsel import Selector

from recproof.core.errors import RecproofError
from recproof.data.contexts import TIME_CONTEXTS
from recproof.data.crawler.addresses import resolve_url
from recproof.data.crawler.dates import parse_date
from recproof.data.crawler.page_limits import (
    MAX_HTML_DEPTH,
    CharacterCounter,
    MarkupError,
    check_node_count,
    create_depth_error,
)
from recproof.data.crawler.ratings import MAX_STARS, parse_rating
from recproof.data.crawler.site import SCHEMA_ORG, PageType, ReviewPage, Site, Value, select_nodes
from recproof.data.io.values import parse_text

READ = "read"
_FIELDS = ("id", "user", "profile", "item", "rating", "text", "time")
_BLOCK_PAGE_PATTERN = re.compile(
    r"captcha|cf-chl|challenge-platform|just a moment|access denied|unusual traffic"
    r"|are you a (robot|human)|verify (that )?you are (a )?human|have been blocked",
    re.IGNORECASE,
)
_LINE_BREAK_TAGS = re.compile(r"<br\s*/?>|</(?:p|div|li|h\d)>", re.IGNORECASE)


@dataclass(frozen=True)
class PageReview:
    id: str | None
    user: str | None
    item: str | None
    rating: float | None
    time: int | None
    text: str
    contexts: dict[str, str]


@dataclass
class Page:
    reviews: list[PageReview] = field(default_factory=list)
    links: list[tuple[PageType, str]] = field(default_factory=list)
    # How the crawl's summary counts this page.
    outcome: str = READ


def read_page(site: Site, page_type: PageType, html: str, url: str) -> Page:
    """Parse a page. Listings link to item pages, and item pages link to reviewer pages."""
    try:
        document = _parse_html(html)
    except MarkupError as error:
        return Page(outcome=str(error))
    base_url = resolve_url(url, document.xpath("//base/@href").get("")) or url
    page = Page()
    links: list[tuple[PageType, str]] = []
    layout = getattr(site, page_type)
    if isinstance(layout, ReviewPage):
        language = site.language or document.xpath("/html/@lang").get("")
        reader = _ReviewReader(layout, document, language)
        location, character_counter = url, CharacterCounter()
        try:
            for review_number, (node, markup) in enumerate(
                _iterate_review_nodes(layout, document, base_url), 1
            ):
                location = f"{url}, review {review_number}"
                review, profile = reader.read_review(node, markup)
                character_counter.add_texts(
                    review.user, review.item, review.text, *review.contexts.values()
                )
                page.reviews.append(review)
                if profile and page_type == "item" and site.reviewer:
                    links.append(("reviewer", profile))
        except MarkupError as error:
            page = Page(outcome=str(error))
        except ValueError as error:
            raise RecproofError(f"{location}: {error}") from None
    else:
        links += [("item", link) for link in _extract_links(document, layout.items)]
    links += [(page_type, link) for link in _extract_links(document, layout.next)]
    for target_type, link in links:
        if target_url := resolve_url(base_url, link):
            page.links.append((target_type, target_url.partition("#")[0]))
    return page


def _parse_html(html: str) -> Selector:
    check_node_count(html.count("<"))
    # Without the spaces, the words on either side of a line break would join.
    document = Selector(_LINE_BREAK_TAGS.sub(r" \g<0>", html), type="html")
    # The parser stops at its depth limit, so a truncated page ends in its deepest element.
    element = document.root
    for _ in range(MAX_HTML_DEPTH):
        if (element := next(reversed(element), None)) is None:
            return document
    raise create_depth_error(MAX_HTML_DEPTH)


def is_block_page(site: Site, html: str, has_content: bool) -> bool:
    """Detect a block page. A page with content may mention a captcha, as in a login form."""
    if site.blocked:
        try:
            return bool(select_nodes(_parse_html(html), site.blocked))
        except MarkupError:
            return False
    return not has_content and bool(_BLOCK_PAGE_PATTERN.search(html))


def _extract_links(node: Selector, query: str | None) -> list[str]:
    matches = select_nodes(node, query) if query else []
    links = (
        link.root if isinstance(link.root, str) else link.attrib.get("href") for link in matches
    )
    return [link.strip() for link in links if link]


def _iterate_review_nodes(
    layout: ReviewPage, document: Selector, base_url: str
) -> Iterator[tuple[Selector, dict[str, Any]]]:
    if layout.review != SCHEMA_ORG:
        return ((node, {}) for node in select_nodes(document, layout.review))
    # extruct is slow to import, and belongs to the crawler's extra.
    from recproof.data.crawler.schema_org import extract_reviews

    return ((document, review) for review in extract_reviews(document, base_url))


@dataclass
class _ReviewReader:
    layout: ReviewPage
    document: Selector
    language: str
    # Evaluating a page-wide selector once per review would take quadratic time.
    page_values: dict[tuple[int, bool], str | None] = field(default_factory=dict)

    def read_value(self, value: Value, node: Selector, is_link: bool = False) -> str | None:
        if value.within == "review" and node is not self.document:
            return _extract_value(value, node, is_link)
        key = id(value), is_link
        if key not in self.page_values:
            self.page_values[key] = _extract_value(value, self.document, is_link)
        return self.page_values[key]

    def read_review(self, node: Selector, markup: dict[str, Any]) -> tuple[PageReview, str | None]:
        """Return the review and the link to its author's profile."""
        layout = self.layout
        values: dict[str, Any] = {
            name: self.read_value(value, node, name == "profile")
            if (value := getattr(layout, name))
            else markup.get(name)
            for name in _FIELDS
        }
        rating, timestamp = values["rating"], None
        if layout.rating and rating is not None:
            rating = parse_rating(str(rating), best=MAX_STARS * layout.rating.divide)
        if values["time"]:
            date_format = layout.time.format if layout.time else None
            timestamp = int(parse_date(values["time"], date_format, self.language).timestamp())
        contexts = {}
        for name, value in layout.contexts.items():
            if text := self.read_value(value, node):
                if value.part:
                    date = parse_date(text, value.format, self.language)
                    text = date.strftime(TIME_CONTEXTS[value.part])
                contexts[name] = text
        review = PageReview(
            values["id"],
            values["user"],
            values["item"],
            rating,
            timestamp,
            parse_text(values["text"]),
            contexts,
        )
        return review, values["profile"]


def _extract_value(value: Value, node: Selector, is_link: bool) -> str | None:
    texts = (
        _extract_links(node, value.select)
        if is_link
        else [_get_node_text(selected) for selected in select_nodes(node, value.select)]
    )
    if value.pattern:
        match = next(filter(None, map(value.pattern.search, texts)), None)
        texts = [match[min(1, value.pattern.groups)] or ""] if match else []
    # A review's body may be several paragraphs, and a link may be repeated.
    text = " ".join(" ".join(dict.fromkeys(texts[:1] if is_link else texts)).split())
    return value.values.get(text, text) or None


def _get_node_text(selected: Selector) -> str:
    return " ".join(
        str(
            selected.root if isinstance(selected.root, str) else selected.xpath("string()").get("")
        ).split()
    )
