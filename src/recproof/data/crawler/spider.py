"""Requests one page at a time, within the site's robots.txt and the description's limits.

Scrapy's own queue keeps its state in pickles and loses it to a kill, its robots.txt check allows
everything if that file is unreachable, and it ignores Crawl-delay and Retry-After. So this spider
drives Scrapy's downloader from the store, and decides on every request, redirects included.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from typing import Any
from urllib.parse import urljoin

import scrapy
from protego import Protego
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response, TextResponse
from tqdm import tqdm

from recproof.core.errors import RecproofError
from recproof.data.crawler.addresses import is_redirect_allowed
from recproof.data.crawler.pages import READ, Page, is_block_page, read_page
from recproof.data.crawler.site import PageType, Site, get_host
from recproof.data.crawler.store import PENDING, Store

USER_AGENT_NAME = "recproof"
MAX_REDIRECTS = 10
# RFC 9309, sections 2.4 and 2.5.
ROBOTS_MAX_AGE_SECONDS = 24 * 3600
ROBOTS_MIN_SIZE_LIMIT = 500 * 1024
# A page is abandoned after it has failed in this many runs.
MAX_FAILED_RUNS = 3
# This many consecutive failed pages indicate that the whole site is down.
MAX_CONSECUTIVE_FAILURES = 5
_REDIRECT_STATUSES = {301, 302, 303, 307, 308}
_REFUSAL_STATUSES = {401, 403, 407, 451}
_RESUME_ADVICE = "The progress is saved, and the same command resumes."


class SkippedError(Exception):
    """The page will not be read, for the reason in the message."""


class UnavailableError(Exception):
    """The page failed at every attempt."""


def crawl_site(site: Site, store: Store) -> None:
    """Read pages until none is pending or `max_pages` is reached. Call it once per process."""
    contact = f" (+{site.contact})" if site.contact else ""
    process = AsyncCrawlerProcess(
        {
            "USER_AGENT": f"{USER_AGENT_NAME}/{version('recproof')}{contact}",
            "DOWNLOAD_TIMEOUT": site.limits.timeout,
            "DOWNLOAD_VERIFY_CERTIFICATES": True,
            **dict.fromkeys(("REDIRECT_ENABLED", "METAREFRESH_ENABLED", "RETRY_ENABLED"), False),
            # These two would listen on a port, and the log would contain reviewers' URLs.
            **dict.fromkeys(
                ("TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "LOG_ENABLED"), False
            ),
        }
    )
    exit_errors: list[BaseException | None] = []
    process.crawl(ReviewSpider, site=site, store=store, exit_errors=exit_errors)
    process.start()
    if error := next(
        iter(exit_errors), RecproofError(f"the crawl was interrupted. {_RESUME_ADVICE}")
    ):
        raise error


class ReviewSpider(scrapy.Spider):
    name = USER_AGENT_NAME

    def __init__(self, site: Site, store: Store, exit_errors: list[BaseException | None]) -> None:
        super().__init__()
        self.site, self.store, self.exit_errors = site, store, exit_errors
        self.robots: dict[str, Protego] = {}
        self.robots_expiry_times: dict[str, float] = {}
        self.delay = site.limits.delay
        self.not_before = store.get_metadata("not_before") or 0.0

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self.read_pages()
            self.exit_errors.append(None)
        except Exception as error:
            self.exit_errors.append(error)
        return
        yield

    async def read_pages(self) -> None:
        outcome_counts = self.store.count_outcomes()
        finished_count = sum(outcome_counts.values()) - outcome_counts.get(PENDING, 0)
        failures: list[str] = []
        consecutive_failures = 0
        with tqdm(initial=finished_count, unit=" pages", disable=None) as progress:
            while finished_count < self.site.limits.max_pages and (
                pending_page := self.store.get_next_page()
            ):
                page_type, url = pending_page
                try:
                    self.store.add_page(await self.fetch_page(page_type, url), url)
                    consecutive_failures = 0
                except SkippedError as reason:
                    self.store.add_page(Page(outcome=str(reason)), url)
                except UnavailableError as error:
                    consecutive_failures += 1
                    if consecutive_failures == MAX_CONSECUTIVE_FAILURES:
                        raise RecproofError(
                            f"{error}, as did the pages before it. {_RESUME_ADVICE}"
                        ) from None
                    if self.store.defer_page(url) < MAX_FAILED_RUNS:
                        failures.append(str(error))
                        continue
                    self.store.add_page(Page(outcome=f"failed in {MAX_FAILED_RUNS} runs"), url)
                finished_count += 1
                progress.update()
        if failures:
            raise RecproofError(
                f"{failures[0]} ({len(failures)} such pages). {_RESUME_ADVICE} "
                f"A page that fails in {MAX_FAILED_RUNS} runs is skipped."
            )

    async def fetch_page(self, page_type: PageType, url: str) -> Page:
        response = await self.follow_redirects(url)
        if response.status in _REFUSAL_STATUSES:
            raise _create_block_error(response.url, f"it answered HTTP {response.status}")
        is_page = response.status < 300 and isinstance(response, TextResponse)
        page = read_page(self.site, page_type, response.text, response.url) if is_page else Page()
        self.check_for_block(
            response, has_content=bool(page.reviews or page.links or page.outcome != READ)
        )
        if not is_page:
            raise SkippedError(f"HTTP {response.status}" if response.status >= 300 else "not text")
        return page

    def check_for_block(self, response: Response, has_content: bool = False) -> None:
        # A site's ordinary "not found" page may carry its login form's captcha.
        if response.status in (404, 410) or not isinstance(response, TextResponse):
            return
        if is_block_page(self.site, response.text, has_content):
            raise _create_block_error(response.url, "it showed a captcha or a block page")

    async def follow_redirects(self, url: str, is_robots_file: bool = False) -> Response:
        start_url, max_bytes = self.site.start[0], self.site.limits.max_bytes
        if is_robots_file:
            max_bytes = max(max_bytes, ROBOTS_MIN_SIZE_LIMIT)
        for _ in range(MAX_REDIRECTS):
            if is_robots_file:
                # RFC 9309, section 2.3.1.2: only this file is followed to another host.
                if not is_redirect_allowed(start_url, url):
                    raise SkippedError("redirected to a private network or a non-HTTP URL")
            elif get_host(url) != get_host(start_url):
                raise SkippedError("on another host")
            elif self.site.exclude and self.site.exclude.search(url):
                raise SkippedError("excluded")
            elif not (await self.get_robots_rules(url)).can_fetch(url, USER_AGENT_NAME):
                raise SkippedError("disallowed by robots.txt")
            response = await self.send_request(url, max_bytes)
            location = _get_header(response, "Location")
            if response.status not in _REDIRECT_STATUSES or not location:
                return response
            if "captcha" in location.lower():
                raise _create_block_error(url, "it redirected to a captcha")
            try:
                url = urljoin(url, location)
            except ValueError:
                raise SkippedError("a broken redirect") from None
        raise SkippedError("too many redirects")

    async def get_robots_rules(self, url: str) -> Protego:
        """Per RFC 9309, a missing file allows every URL, and an unreachable one allows none."""
        robots_url = urljoin(url, "/robots.txt")
        if max(time.time(), self.not_before) >= self.robots_expiry_times.get(robots_url, 0):
            try:
                response = await self.follow_redirects(robots_url, is_robots_file=True)
            except (SkippedError, UnavailableError) as error:
                raise RecproofError(
                    f"{robots_url} cannot be read ({error}), so no page is requested"
                ) from None
            if response.status in _REFUSAL_STATUSES:
                raise _create_block_error(robots_url, f"it answered HTTP {response.status}")
            text = response.body.decode("utf-8-sig", "replace") if response.status < 300 else ""
            rules = self.robots[robots_url] = Protego.parse(text)
            self.delay = max(self.delay, rules.crawl_delay(USER_AGENT_NAME) or 0)
            self.robots_expiry_times[robots_url] = time.time() + ROBOTS_MAX_AGE_SECONDS
            self.not_before = max(self.not_before, time.time() + self.delay)
        return self.robots[robots_url]

    async def send_request(self, url: str, max_bytes: int) -> Response:
        limits, engine = self.site.limits, self.crawler.engine
        assert engine is not None
        for attempt in range(limits.retries + 1):
            await self.wait_until_allowed()
            request = scrapy.Request(url, meta={"download_maxsize": max_bytes})
            try:
                response = await engine.download_async(request)
            except Exception as error:
                if not engine.running:
                    raise RecproofError(f"the crawl was interrupted. {_RESUME_ADVICE}") from None
                # Scrapy raises these for a body that is too large, compressed or decompressed.
                if isinstance(error, DownloadCancelledError | IgnoreRequest):
                    raise SkippedError("larger than max_bytes") from None
                reason = type(error).__name__
            else:
                # Stored first, so that it outlasts a crawl that this response ends.
                if retry_seconds := _parse_retry_after(_get_header(response, "Retry-After")):
                    self.defer_next_request(retry_seconds)
                if response.status < 500 and response.status not in (408, 429):
                    return response
                self.check_for_block(response)
                reason = f"HTTP {response.status}"
            finally:
                self.not_before = max(self.not_before, time.time() + self.delay)
            self.defer_next_request(min(limits.backoff * 2**attempt, limits.max_wait))
        if reason == "HTTP 429":
            raise _create_block_error(url, "it kept answering HTTP 429, too many requests")
        raise UnavailableError(f"{url} kept failing with {reason}")

    def defer_next_request(self, seconds: float) -> None:
        self.not_before = max(self.not_before, time.time() + seconds)
        self.store.set_metadata("not_before", self.not_before)

    async def wait_until_allowed(self) -> None:
        seconds = self.not_before - time.time()
        if seconds > self.site.limits.max_wait:
            raise RecproofError(
                f"the site asks for a wait of {seconds:.0f} seconds. {_RESUME_ADVICE}"
            )
        await asyncio.sleep(max(seconds, 0))


def _create_block_error(url: str, reason: str) -> RecproofError:
    return RecproofError(
        f"{url}: the site refuses the crawler: {reason}. The crawl has stopped, and makes no "
        "attempt to bypass the block. The progress is saved."
    )


def _get_header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace").strip()


def _parse_retry_after(retry_after: str) -> float:
    """Return the delay in seconds. The header is a number of seconds or an HTTP date."""
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else 0.0
    except (ValueError, OverflowError):
        return 0.0
