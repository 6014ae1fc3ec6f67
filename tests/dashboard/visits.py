"""A keeper's browser."""

import os
import shutil
from urllib.parse import quote

import pytest

from app.store.operations.keys import create_key

DESKTOP, PHONE = {"width": 1280, "height": 600}, {"width": 360, "height": 640}


def installed(*names):
    """A browser on the PATH, under any of its names."""
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(f"there is no {names[0]} on the PATH")
    return executable


class Site:
    def __init__(self, browser, depot, url):
        self.browser, self.depot, self.url = browser, depot, url
        self.faults, self.requested, self.expected_failures = [], [], []

    def key(self, role):
        with self.depot.store.write() as connection:
            return create_key(connection, role, role)

    def visit(self, role="operator", house=None, language="en", viewport=DESKTOP, **device):
        """Far from the depot's zone. With `role` None it is not signed in; with `language` None none is chosen."""
        page = self.browser.new_context(viewport=viewport, timezone_id="America/New_York", **device).new_page()
        page.context.on("console", self._note_message)
        page.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        page.context.on("request", self._note_request)
        if language:
            page.add_init_script(f"localStorage.language ??= '{language}'")
        page.goto(f"{self.url}#key={self.key(role)}" if role else self.url)
        page.wait_for_selector("h1")
        if house:
            page.goto(f"{self.url}#/warehouse/{quote(house, safe='')}")
            page.wait_for_selector(".accuracy")
        return page

    def _note_message(self, message):
        expected = "Failed to load resource" in message.text and any(
            str(failure) in message.text for failure in self.expected_failures
        )
        if message.type == "error" and not expected:
            self.faults.append(message.text)

    def _note_request(self, request):
        self.requested.append(request.url)
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.faults.append(request.url)


def refresh(page):
    """What the page does by itself every minute."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def drawn(page, card):
    """Scrolls to a card's first chart, and returns it once it is drawn."""
    page.locator(f"{card} .chart").first.scroll_into_view_if_needed()
    page.locator(f"{card} .chart .main-svg").first.wait_for(state="attached")
    return page.locator(f"{card} .chart").first


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
