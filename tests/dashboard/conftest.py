import threading

import pytest
import uvicorn

from app.api.application import create_app
from tests.dashboard.visits import Site, installed
from tests.mysql_server import free_port, wait_for


@pytest.fixture(scope="module")
def browser():
    executable = installed("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
        with playwright.chromium.launch(executable_path=executable, args=flags) as browser:
            yield browser


@pytest.fixture
def served(depot):
    """The address of the service, without its worker."""
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(create_app(depot), port=port, log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    wait_for(lambda: server.started, "the server")
    yield f"http://127.0.0.1:{port}/"
    server.should_exit = True
    thread.join()


@pytest.fixture
def site(browser, depot, served):
    """A console error or a request to another origin fails the test."""
    site = Site(browser, depot, served)
    yield site
    for context in browser.contexts:
        context.close()
    assert not site.faults
