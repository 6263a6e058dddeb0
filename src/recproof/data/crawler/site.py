"""A site's description: start URLs, selectors and request limits."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from parsel import Selector
from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from recproof.core.settings import Name, Settings, validate_settings
from recproof.core.yaml_files import read_yaml
from recproof.data.crawler.dates import find_locale

SCHEMA_ORG = "schema.org"
PageType = Literal["listing", "item", "reviewer"]


def select_nodes(node: Selector, query: str) -> list[Selector]:
    """Evaluate `query` as XPath if it starts like a path, and as CSS otherwise."""
    is_xpath = query.startswith(("/", "./", "../", "(", "@"))
    return node.xpath(query) if is_xpath else node.css(query)


def _check_query(query: str) -> str:
    try:
        select_nodes(Selector("<p/>"), query)
    except Exception as error:
        raise ValueError(f"'{query}' is neither a CSS nor an XPath selector ({error})") from None
    return query


Query = Annotated[str, AfterValidator(_check_query)]


class Value(Settings):
    """How to read one value. A selector alone may stand for `{select: ...}`."""

    select: Query
    # Whether the selector starts at the review or at the whole page.
    within: Literal["review", "page"] = "review"
    # Keeps its first group, or its whole match, in the first selected text that it matches.
    pattern: re.Pattern[str] | None = None
    # Maps extracted values, such as {"as a couple": "couples"}.
    values: dict[str, str] = {}
    # For a rating: its divisor.
    divide: PositiveFloat = 1
    # For a date: its strptime format, and for a context, the component of that date to keep.
    format: str | None = None
    part: Literal["month", "weekday"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand_selector(cls, values: Any) -> Any:
        return {"select": values} if isinstance(values, str) else values


class Listing(Settings):
    items: Query
    next: Query | None = None


class ReviewPage(Settings):
    # Selects each review, or is `schema.org`. Then the values below replace the markup's.
    review: Query
    next: Query | None = None
    id: Value | None = None
    user: Value | None = None
    # The link to the reviewer's own page.
    profile: Value | None = None
    item: Value | None = None
    rating: Value | None = None
    text: Value | None = None
    time: Value | None = None
    contexts: dict[Name, Value] = {}

    @model_validator(mode="after")
    def _check_required_values(self) -> Self:
        if self.review != SCHEMA_ORG and not (self.user and self.item and self.rating):
            raise ValueError(f"give `user`, `item` and `rating`, or `review: {SCHEMA_ORG}`")
        return self


class Limits(Settings):
    delay: NonNegativeFloat = 2.0
    max_pages: PositiveInt = 100_000
    max_bytes: PositiveInt = 10_000_000
    retries: NonNegativeInt = 5
    timeout: PositiveFloat = 60
    # The initial delay after a failed request. It doubles with each retry.
    backoff: NonNegativeFloat = 2.0
    # A longer Retry-After ends the crawl, which can be resumed later.
    max_wait: PositiveFloat = 3600


class Site(Settings):
    start: list[str] = []
    # Saved pages to read instead of the site, relative to the description.
    folder: Path | None = None
    # A contact address for the site's operator, sent in the User-Agent header.
    contact: Annotated[str, Field(pattern=r"^[ -~]*$")] = ""
    # The language of month and weekday names. The default is each page's `<html lang>`.
    language: str | None = None
    listing: Listing | None = None
    item: ReviewPage
    reviewer: ReviewPage | None = None
    # URLs that are never requested.
    exclude: re.Pattern[str] | None = None
    # Matches the site's captcha or block page, instead of the default pattern.
    blocked: Query | None = None
    limits: Limits = Limits()

    @field_validator("start", mode="before")
    @classmethod
    def _wrap_single_url(cls, start: Any) -> Any:
        return [start] if isinstance(start, str) else start

    @field_validator("language")
    @classmethod
    def _check_language(cls, language: str | None) -> str | None:
        if language and not find_locale(language):
            raise ValueError(f"unknown language '{language}'. Give a tag such as fr or pt-BR.")
        return language

    @field_validator("start")
    @classmethod
    def _check_single_host(cls, urls: list[str]) -> list[str]:
        hosts = {get_host(url) for url in urls}
        if None in hosts or len(hosts) > 1:
            raise ValueError("every URL must begin with http:// or https://, on one host")
        return urls


def get_host(url: str) -> tuple[str, int | None] | None:
    """Return the host name and any non-default port, or None for a non-HTTP(S) URL."""
    try:
        components = urlsplit(url)
        default_port = {"http": 80, "https": 443}.get(components.scheme)
        if default_port and components.hostname:
            return components.hostname, None if components.port == default_port else components.port
    except ValueError:
        pass
    return None


def read_site(path: Path) -> Site:
    site = validate_settings(Site, read_yaml(path), str(path))
    return site.model_copy(
        update={"folder": site.folder and path.parent / site.folder.expanduser()}
    )
