"""A review site for generated stays, marked up as loosely as real ones are, and its description."""

from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from recproof.data.crawler.saved_pages import read_saved_pages
from recproof.data.crawler.site import Site
from recproof.data.crawler.snapshot import write_snapshot
from recproof.data.crawler.store import Store

START = "/hotels/0.html"
_TRIPS = {
    "family": "with family",
    "couples": "as a couple",
    "business": "on business",
    "solo": "solo",
}
_REVIEW: dict[str, Any] = {
    "review": "div.review",
    "next": "a.next",
    "id": "@data-id",
    "rating": {"select": "span.rating::attr(class)", "pattern": r"bubble_(\d+)", "divide": 10},
    "text": "p.body",
    "time": {"select": "p.trip", "pattern": r"Stayed (\w+ \d{4})", "format": "%B %Y"},
}
_COMPANION = {
    "select": "p.trip",
    "pattern": "travell?ed (.+)",
    "values": {words: name for name, words in _TRIPS.items()},
}
DESCRIPTION: dict[str, Any] = {
    "listing": {"items": "a.hotel", "next": "a.next"},
    "item": _REVIEW
    | {
        "user": "a.author",
        "profile": "a.author",
        "item": {"select": "h1::attr(data-hotel)", "within": "page"},
        "contexts": {"companion": _COMPANION, "city": {"select": "span.city", "within": "page"}},
    },
    "reviewer": _REVIEW
    | {
        "user": {"select": "h1.member", "within": "page"},
        "item": {"select": "a.place::attr(href)", "pattern": r"/hotel/(\w+)/"},
        "contexts": {"companion": _COMPANION, "city": "span.city"},
    },
}


class Stay(NamedTuple):
    number: int
    user: str
    item: str
    rating: int
    text: str
    companion: str | None
    month: str
    city: str


def render_site(stays: list[Stay], listed: Collection[str], page_size: int = 10) -> dict[str, str]:
    """Return HTML by path. Hotels not in `listed` are linked only from reviewers' pages."""
    by_item, by_user = defaultdict(list), defaultdict(list)
    for stay in stays:
        by_item[stay.item].append(stay)
        by_user[stay.user].append(stay)
    pages: dict[str, str] = {}

    def add_pages(
        directory: str, header_html: str, records: list[Any], render: Callable[[Any], str]
    ) -> None:
        for page_index, start in enumerate(range(0, len(records), page_size)):
            next_link = f'<a class="next" href="{page_index + 1}.html">Next</a>' * (
                start + page_size < len(records)
            )
            body = "".join(map(render, records[start : start + page_size]))
            pages[f"{directory}/{page_index}.html"] = (
                f'<meta charset="utf-8">{header_html}{body}{next_link}'
            )

    add_pages(
        "/hotels",
        "<h1>Hotels</h1>",
        sorted(listed),
        lambda item: f'<a class="hotel" href="/hotel/{item}/0.html">{item}</a>',
    )
    for item, page_stays in by_item.items():
        header_html = (
            f'<h1 data-hotel="{item}">Hotel</h1><span class="city">{page_stays[0].city}</span>'
        )
        add_pages(f"/hotel/{item}", header_html, page_stays, _render_hotel_review)
    for user, page_stays in by_user.items():
        add_pages(
            f"/member/{user}", f'<h1 class="member">{user}</h1>', page_stays, _render_member_review
        )
    return pages


def _render_review(stay: Stay, subject_html: str) -> str:
    trip = f", travelled {_TRIPS[stay.companion]}" if stay.companion else ""
    return (
        f'<div class="review" data-id="{stay.number}">{subject_html}'
        f'<span class="rating bubble_{stay.rating}0"></span><p class="body">{escape(stay.text)}</p>'
        f'<p class="trip">Stayed {stay.month} 2018{trip}</p></div>'
    )


def _render_hotel_review(stay: Stay) -> str:
    return _render_review(
        stay, f'<a class="author" href="/member/{stay.user}/0.html">{stay.user}</a>'
    )


def _render_member_review(stay: Stay) -> str:
    hotel_link = f'<a class="place" href="/hotel/{stay.item}/0.html">Hotel</a>'
    return _render_review(stay, f'{hotel_link}<span class="city">{stay.city}</span>')


def write_as_crawl(stays: list[Stay], path: Path) -> None:
    """Save the site's pages, and read them back as a user's saved pages are read."""
    site = Site.model_validate(DESCRIPTION)
    with TemporaryDirectory() as directory, closing(Store(None, b"nobody real")) as store:
        for page_index, html in enumerate(
            render_site(stays, {stay.item for stay in stays}).values()
        ):
            Path(directory, f"{page_index}.html").write_text(html, encoding="utf-8")
        write_snapshot(path, site, store, read_saved_pages(site, Path(directory), store))
