"""schema.org forms, localized dates, block pages and limits, from saved pages to table rows."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from recproof.core.errors import RecproofError
from recproof.data.crawler import page_limits
from recproof.data.crawler.collection import collect_reviews
from recproof.data.crawler.dates import parse_date
from recproof.data.crawler.store import Store
from recproof.data.readers import crawl

SNAPSHOT = Path("data/raw/site/crawl.jsonl.gz")
SCHEMA_ORG_DESCRIPTION = "item: {review: schema.org}"
DATE_DESCRIPTION = (
    "item: {review: p, user: b, item: s, rating: i, time: {select: u, format: '%d %B %Y'}}"
)
CAPTCHA_PAGE = "<p>Please solve the captcha to go on.</p>"


@pytest.fixture(autouse=True)
def use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def crawl_pages(*pages, description=SCHEMA_ORG_DESCRIPTION):
    Path("site.yaml").write_text(description)
    Path("pages").mkdir()
    for index, html in enumerate(pages):
        Path(f"pages/{index}.html").write_text(html)
    collect_reviews(Path("site.yaml"), SNAPSHOT, Path("pages").resolve())
    return crawl.read_dataset(SNAPSHOT).interactions.sort_by("item").to_pydict()


def create_review(rating=None, **properties):
    defaults = {"@type": "Review", "author": "ann", "reviewBody": "Boils fast."}
    return defaults | {"reviewRating": rating or {"ratingValue": 4}} | properties


def create_product(name="Kettle", **properties):
    return {"@type": "Product", "name": name, "review": [create_review()]} | properties


def format_json_ld(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return f'<script type="application/ld+json">{text}</script>'


def format_microdata(item="Kettle", author="ann", text="Boils\n fast."):
    return f"""<div itemscope itemtype="https://schema.org/Review">
    <b itemprop="itemReviewed">{item}</b><b itemprop="author">{author}</b>
    <p itemprop="reviewBody">{text}</p>
    <p itemprop="reviewRating" itemscope><meta itemprop="ratingValue" content="4"></p></div>"""


@pytest.mark.parametrize(
    "duplicate",
    [format_microdata(), format_microdata(item="Kettle, 1.7 l"), format_json_ld(create_product())],
)
def test_review_marked_up_twice_is_one_row(duplicate):
    review = create_review(author={"name": "ann", "url": "/ann"})
    product = create_product(url="https://shop.example/kettle", review=review)
    rows = crawl_pages(format_json_ld(product) + duplicate)
    assert (rows["item"], rows["text"]) == (["https://shop.example/kettle"], ["Boils fast."])


def test_distinct_reviews_are_not_merged():
    reviews = [create_review(author={"name": "ann", "url": f"/{index}"}) for index in range(2)]
    microdata = format_microdata(item="Pan") + format_microdata(author="bob")
    rows = crawl_pages(format_json_ld(create_product(review=reviews)) + microdata)
    assert rows["item"] == ["Kettle", "Kettle", "Kettle", "Pan"]


@pytest.mark.parametrize(
    ("rating", "expected_stars"),
    [
        ({"ratingValue": "6 / 10"}, 3),
        ({"ratingValue": "60%"}, 3),
        ({"ratingValue": "60 %", "bestRating": 100}, 3),
        ({"ratingValue": "0/10"}, 0),
        ({"ratingValue": 0, "worstRating": 0, "bestRating": 10}, 0),
        ({"ratingValue": -1, "worstRating": -2, "bestRating": 2}, 1.25),
        ({"ratingValue": {"@value": "4,5"}}, 4.5),
        ({"ratingValue": 0}, None),
    ],
)
def test_rating_is_scaled_to_five_stars(rating, expected_stars):
    rows = crawl_pages(format_json_ld(create_product(review=create_review(rating))))
    assert rows["rating"] == [expected_stars]


@pytest.mark.parametrize("value", ["11/10", "1/0", "120%", "nan", "good"])
def test_invalid_rating_names_page(value):
    product = create_product(review=create_review({"ratingValue": value}))
    with pytest.raises(RecproofError, match=r"pages/0\.html: the rating"):
        crawl_pages(format_json_ld(product))


def test_relative_id_resolves_against_page():
    page = format_json_ld(create_product() | {"@id": "#product"})
    canonical_page = f'<link rel="canonical" href="https://shop.example/k">{page}'
    assert crawl_pages(page, page, canonical_page, canonical_page)["item"] == [
        "0.html#product",
        "1.html#product",
        "https://shop.example/k#product",
    ]


@pytest.mark.parametrize(
    "page",
    [
        format_json_ld(create_product()) + format_json_ld('{"name": "12" pan"}'),
        format_json_ld(create_product() | {"@id": "_:b0"}),
        format_json_ld(create_product()) + '<link rel="canonical" href="http://[">',
        format_json_ld(
            {"@graph": [create_product(review={"@id": "#r"}), create_review() | {"@id": "#r"}]}
        ),
        """<div itemscope itemref="r"><b itemprop="name">Kettle</b></div>
        <div id="r" itemprop="review" itemscope itemtype="http://schema.org/Review">
        <b itemprop="author">ann</b><p itemprop="reviewBody">Boils<!-- x --> fast.</p></div>""",
    ],
    ids=["malformed other block", "blank node", "malformed URL", "graph reference", "itemref"],
)
def test_markup_form_yields_review(page):
    rows = crawl_pages(page)
    assert (rows["item"], rows["text"]) == (["Kettle"], ["Boils fast."])


@pytest.mark.parametrize(
    ("page", "expected_outcome"),
    [
        (CAPTCHA_PAGE, "captcha or block page"),
        (format_json_ld('{"@type": "Review", "name": "12" pan"}'), "malformed JSON-LD"),
        (format_json_ld("[" * 70 + "1" + "]" * 70), "deeper than 64"),
        (format_json_ld("[" * 500_000), "deeper than 64"),
        ('<div itemprop="a b" itemscope>' * 70, "deeper than 64"),
        ("<div>" * 3000 + format_json_ld(create_product()), "deeper than 2,000"),
        ("<br>" * 6000, "more than 5,000 markup nodes"),
        (format_json_ld([1] * 6000), "more than 5,000 markup nodes"),
        (
            format_json_ld(create_product("x" * 10**6, review=[create_review()] * 60)),
            "expand past 50,000,000",
        ),
    ],
    ids=[
        "captcha",
        "malformed",
        "deep",
        "very deep",
        "deep microdata",
        "deep HTML",
        "tags",
        "nodes",
        "expansion",
    ],
)
def test_unreadable_page_is_named(page, expected_outcome, caplog, monkeypatch):
    monkeypatch.setattr(page_limits, "MAX_NODE_COUNT", 5000)
    with pytest.raises(RecproofError, match=expected_outcome):
        crawl_pages(page)
    assert "0.html: skipped" in caplog.text


def test_block_page_among_reviews_is_skipped(caplog):
    review_page = format_json_ld(create_product()) + CAPTCHA_PAGE
    assert crawl_pages(review_page, CAPTCHA_PAGE)["item"] == ["Kettle"]
    assert "1.html: skipped a page identified as a captcha" in caplog.text


def test_oversized_page_is_rejected():
    with pytest.raises(RecproofError, match=r"0\.html: it is larger than limits\.max_bytes \(9\)"):
        crawl_pages("x" * 10, description=SCHEMA_ORG_DESCRIPTION + "\nlimits: {max_bytes: 9}")


@pytest.mark.parametrize(("page_language", "setting"), [("fr-FR", ""), ("en", "language: fr")])
def test_language_selects_month_names(page_language, setting):
    page = f'<html lang="{page_language}"><p><b>a</b><s>b</s><i>80%</i><u>3 février 2024</u>'
    rows = crawl_pages(page, description=f"{DATE_DESCRIPTION}\n{setting}")
    assert (rows["time"], rows["rating"]) == ([1706918400], [4])


@pytest.mark.parametrize(
    ("text", "date_format", "language"),
    [
        ("5 MÄRZ 2024", "%d %B %Y", "de"),
        ("mar, 5 de mar. de 2024", "%a, %d de %b. de %Y", "es"),
        ("5 марта 2024", "%d %B %Y", "ru"),
        ("5 March 2024", "%d %B %Y", "fr"),
        ("5 Mar 2024", "%d %b %Y", "unknown"),
    ],
)
def test_parse_date_reads_localized_names(text, date_format, language):
    assert parse_date(text, date_format, language).isoformat() == "2024-03-05T00:00:00+00:00"


def test_folder_key_is_relative_to_description():
    Path("sites/pages").mkdir(parents=True)
    Path("sites/pages/0.html").write_text(format_json_ld(create_product()))
    Path("sites/site.yaml").write_text(f"{SCHEMA_ORG_DESCRIPTION}\nfolder: pages")
    assert "1 reviews" in collect_reviews(Path("sites/site.yaml"), SNAPSHOT)


@pytest.mark.parametrize(
    "content", [b"user,item", gzip.compress(b'{"user": 1}'), gzip.compress(b"[]")[:-4]]
)
def test_unrecognized_file_at_snapshot_path_is_not_replaced(content):
    SNAPSHOT.parent.mkdir(parents=True)
    SNAPSHOT.write_bytes(content)
    with pytest.raises(RecproofError, match="would be overwritten"):
        crawl_pages(format_json_ld(create_product()))
    assert [path.read_bytes() for path in SNAPSHOT.parent.iterdir()] == [content]


def test_directory_at_snapshot_path_is_not_replaced():
    SNAPSHOT.mkdir(parents=True)
    with pytest.raises(RecproofError, match="is a directory"):
        crawl_pages(format_json_ld(create_product()))


def test_unrecognized_database_is_not_used_as_crawl_state():
    with closing(sqlite3.connect("site.sqlite")) as database:
        database.execute("CREATE TABLE orders (id INT)")
    content = Path("site.sqlite").read_bytes()
    with pytest.raises(RecproofError, match="not the state of a crawl"):
        Store(Path("site.sqlite"), b"salt")
    assert Path("site.sqlite").read_bytes() == content
