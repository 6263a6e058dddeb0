"""RFC 9309 and Retry-After. The spider runs in this process, on a mock downloader and clock."""

import asyncio
import socket
from contextlib import closing
from types import SimpleNamespace

import pytest
from local_site import SNAPSHOT, LocalSite, assert_snapshot_matches, run_crawl
from scrapy.http import HtmlResponse

from recproof.core.errors import RecproofError
from recproof.data.crawler import spider
from recproof.data.crawler.addresses import is_redirect_allowed
from recproof.data.crawler.site import Site
from recproof.data.crawler.store import Store

ORIGIN = "http://127.0.0.1"


@pytest.fixture
def mock_site(monkeypatch):
    mock = SimpleNamespace(now=1000.0, responses={}, requested_paths=[])
    monkeypatch.setattr(spider, "time", SimpleNamespace(time=lambda: mock.now))

    async def download_response(request):
        mock.requested_paths.append(path := request.url.removeprefix(ORIGIN))
        if path == "/reset":
            raise ConnectionResetError
        return HtmlResponse(request.url, encoding="utf-8", **mock.responses.get(path, {}))

    site = Site(start=ORIGIN, item={"review": "schema.org"}, limits={"delay": 0, "backoff": 0})
    with closing(Store(None, b"salt")) as mock.store:
        review_spider = spider.ReviewSpider(site, mock.store, [])
        engine = SimpleNamespace(download_async=download_response, running=True)
        review_spider.crawler = SimpleNamespace(engine=engine)
        mock.read_page = lambda path: asyncio.run(review_spider.fetch_page("item", ORIGIN + path))
        yield mock


def test_robots_file_is_refetched_after_24_hours(mock_site):
    mock_site.read_page("/a")
    mock_site.responses["/robots.txt"] = {"body": "User-agent: *\nDisallow: /"}
    mock_site.now += 23 * 3600
    mock_site.read_page("/b")
    mock_site.now += 3600
    with pytest.raises(spider.SkippedError, match="disallowed"):
        mock_site.read_page("/c")
    assert mock_site.requested_paths == ["/robots.txt", "/a", "/b", "/robots.txt"]


@pytest.mark.parametrize("status", [200, 403, 429, 503])
def test_retry_after_of_block_page_is_stored(mock_site, status):
    headers = {"Retry-After": "86400"}
    mock_site.responses["/a"] = {"status": status, "headers": headers, "body": "captcha"}
    with pytest.raises(RecproofError, match="refuses the crawler"):
        mock_site.read_page("/a")
    assert mock_site.store.get_metadata("not_before") == mock_site.now + 86400


@pytest.mark.parametrize(
    ("start_host", "target_url", "expected"),
    [
        ("public.example", "https://cdn.example/robots.txt", True),
        ("public.example", "http://private.example/robots.txt", False),
        ("private.example", "http://private.example:81/robots.txt", True),
        ("public.example", "ftp://cdn.example/robots.txt", False),
    ],
)
def test_is_redirect_allowed_checks_target(monkeypatch, start_host, target_url, expected):
    def resolve_host(hostname, port):
        return [(0, 0, 0, "", ("127.0.0.1" if hostname == "private.example" else "1.2.3.4", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve_host)
    assert is_redirect_allowed(f"http://{start_host}/", target_url) is expected


def test_robots_redirect_to_other_host_applies_to_start_host(site, tmp_path):
    with LocalSite() as other_site:
        padding = "# comment\n" * 20_000
        other_site.pages["/rules"] = f"{padding}User-agent: *\nDisallow: /member/\n"
        redirect = (301, {"Location": f"{other_site.url}/rules"}, "")
        site.override_response = lambda path, _: redirect if path == "/robots.txt" else None
        site.write_description(tmp_path, limits={"max_bytes": 100_000})
        assert "disallowed by robots.txt" in run_crawl(tmp_path)
    assert list(other_site.request_counts) == ["/rules"]
    assert_snapshot_matches(
        tmp_path / SNAPSHOT, site.list_reachable_stays({stay.user for stay in site.stays})
    )


def test_connection_error_is_retried_and_named(mock_site):
    with pytest.raises(spider.UnavailableError, match="kept failing with ConnectionResetError"):
        mock_site.read_page("/reset")
    assert mock_site.requested_paths.count("/reset") == 6
