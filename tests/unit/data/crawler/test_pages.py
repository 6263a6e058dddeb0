import json
import re
from pathlib import Path

import pytest
import yaml
from local_site import SNAPSHOT, assert_snapshot_matches
from workspaces import PROJECT

from recproof.core.errors import RecproofError
from recproof.data.crawler.collection import collect_reviews
from recproof.data.crawler.pages import Page, PageReview, read_page
from recproof.data.crawler.site import Site, get_host, read_site
from recproof.data.crawler.store import Store
from recproof.data.readers import crawl

URL = "https://reviews.example/hotel/7/page2"
PAGE = """<link rel="canonical" href="/Hotel_Review-d7-Ritz.html"><span class="city">London</span>
<div class="review" data-reviewid="1"><a class="member" href="../../member/ann#top">Ann</a>
<span class="bubbles bubble_45"></span><q>Lovely<br>and <b>quiet</b></q>
<p class="stay">Stayed March 2018, travelled as a couple</p></div>
<a class="next" href="page3">More</a>"""
MARCH = 1519862400


def load_documented_site():
    page = (PROJECT / "docs/crawling.md").read_text()
    return Site.model_validate(yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1]))


def test_documented_description_extracts_review_and_links():
    page = read_page(load_documented_site(), "item", PAGE, URL)
    contexts = {"companion": "couples", "month": "March", "city": "London"}
    assert page.reviews == [PageReview("1", "Ann", "7", 4.5, MARCH, "Lovely and quiet", contexts)]
    assert page.links == [
        ("reviewer", "https://reviews.example/member/ann"),
        ("item", URL.replace("2", "3")),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("March", "Marzo", "the date 'Marzo 2018' does not match"),
        ("_45", "_450", "the rating '450' is not between 0 and 50"),
    ],
)
def test_invalid_value_error_names_page(old, new, message):
    with pytest.raises(RecproofError, match=f"page2, review 1: {message}"):
        read_page(load_documented_site(), "item", PAGE.replace(old, new), URL)


REVIEW = {
    "@type": "Review",
    "author": {"@type": "Person", "name": "Ann"},
    "reviewRating": {"ratingValue": "9", "bestRating": 10},
    "reviewBody": "Lovely",
    "datePublished": "2018-03-01",
}
HOTEL = {"@context": "https://schema.org", "@type": "Hotel", "name": "Ritz"}
MICRODATA = """<div itemscope itemtype="https://schema.org/Hotel"><h1 itemprop="name">Ritz</h1>
<div itemprop="review" itemscope itemtype="https://schema.org/Review"><b itemprop="author">Ann</b>
<p itemprop="reviewRating" itemscope itemtype="https://schema.org/Rating">
<meta itemprop="ratingValue" content="4,5"></p>
<time itemprop="datePublished" datetime="2018-03-01"></time>
<p itemprop="reviewBody">Lovely</p></div></div>"""


@pytest.mark.parametrize(
    "markup",
    [
        HOTEL | {"review": [REVIEW]},
        REVIEW | {"@context": "https://schema.org", "itemReviewed": HOTEL},
        {
            "@graph": [
                REVIEW | {"itemReviewed": HOTEL, "author": {"@id": "#a"}},
                {"@id": "#a", "name": "Ann"},
            ]
        },
        MICRODATA,
    ],
)
def test_schema_org_markup_needs_no_selectors(markup):
    if not isinstance(markup, str):
        markup = f'<script type="application/ld+json">{json.dumps(markup)}</script>'
    page = read_page(Site(item={"review": "schema.org"}), "item", markup, URL)
    assert page.reviews == [PageReview(None, "Ann", "Ritz", 4.5, MARCH, "Lovely", {})]


@pytest.mark.parametrize("order", [1, -1])
def test_store_merges_duplicate_reviews(order):
    complete = PageReview(
        None, "Ann", "7", 4, None, "A long review that goes on and on", {"a": "x"}
    )
    truncated = PageReview(None, "Ann", "7", 4, MARCH, "A long review that goes...", {"b": "y"})
    other = PageReview(None, "Ann", "7", 4, None, "Another stay", {})
    store = Store(None, b"salt")
    store.add_page(Page([complete, truncated, other][::order]))
    merged, second = sorted(
        map(json.loads, store.iterate_records()), key=lambda record: record["text"]
    )
    assert (merged["text"], merged["time"], merged["contexts"]) == (
        complete.text,
        MARCH,
        {"a": "x", "b": "y"},
    )
    assert merged["user"] == second["user"] != Store(None, b"other salt").hash_text("Ann")


def test_collect_reviews_reads_saved_pages(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site.write_description(tmp_path)
    for path, html in site.pages.items():
        Path(f"saved{path}").parent.mkdir(parents=True, exist_ok=True)
        Path(f"saved{path}").write_bytes(html.replace("utf-8", "cp1252").encode("cp1252"))
    collect_reviews(Path("hotels.yaml"), Path(SNAPSHOT), Path("saved"))
    assert_snapshot_matches(Path(SNAPSHOT), site.stays)
    assert site.request_log == []

    Path("hotels.yaml").write_text(
        Path("hotels.yaml").read_text().replace("div.review", "div.none")
    )
    with pytest.raises(RecproofError, match="no review was found"):
        collect_reviews(Path("hotels.yaml"), Path(SNAPSHOT), Path("saved"))
    assert_snapshot_matches(Path(SNAPSHOT), site.stays)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item: {review: 'div[', user: a, item: a, rating: a}", "item.review: 'div[' is neither"),
        ("item: {review: div}", "give `user`, `item` and `rating`"),
        ("item: {review: schema.org, ratng: a}", "Did you mean 'rating'?"),
        ("item: {review: schema.org, text: {select: a, pattern: '('}}", "valid regular expression"),
        ("{item: {review: schema.org}, start: reviews.example}", "must begin with http"),
    ],
)
def test_invalid_description_error_names_key(tmp_path, text, message):
    (tmp_path / "site.yaml").write_text(text)
    with pytest.raises(RecproofError, match=f"site.yaml: .*{re.escape(message)}"):
        read_site(tmp_path / "site.yaml")


def test_get_host_ignores_only_scheme():
    start = get_host("http://a.example/x")
    assert get_host("https://A.example:443/") == start
    others = [
        "http://b.a.example/",
        "http://a.example:81/",
        "http://a.example@b.example/",
        "ftp://a.example/",
        "http://[",
    ]
    assert start not in map(get_host, others)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 9}', "Upgrade recproof"),
        ('{"format": 1, "contexts": [], "reviews": 2}', "0 of its 2"),
        ("{}", "line 1: no 'format'"),
    ],
)
def test_invalid_snapshot_is_rejected(tmp_path, text, message):
    (tmp_path / "crawl.jsonl").write_text(text)
    with pytest.raises(RecproofError, match=message):
        crawl.read_dataset(tmp_path / "crawl.jsonl")
