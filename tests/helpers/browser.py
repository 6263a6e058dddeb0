"""Opens a report in Chromium, and checks its layout."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

requires_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
# The printable width of A4 in landscape, in CSS pixels.
PRINT_WIDTH = 1040


@contextmanager
def open_report(path, width=1280, height=800):
    """Yield the page. It must make no request and log no error."""
    events = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": height})
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", events.append)
        page.on("console", events.append)
        page.goto(path.as_uri())
        yield page
    assert [event for event in events if not str(event).startswith("data:")] == [path.as_uri()]


def list_clipped_tables(page):
    """Return the labels of the tables and figures that would not fit on paper."""
    page.set_viewport_size({"width": PRINT_WIDTH, "height": 800})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    return page.evaluate(
        """[...document.querySelectorAll(".scroll")]
        .filter(region => !region.checkVisibility() || region.scrollWidth > region.clientWidth)
        .map(region => region.ariaLabel)"""
    )
