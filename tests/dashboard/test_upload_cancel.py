"""An upload is held at each stage while the keeper cancels it."""

import http.client
import threading
from urllib.parse import urlsplit

import pytest
from anyio import CapacityLimiter
from playwright.sync_api import expect

from app.api import uploads
from app.api.routes import readings
from app.service.intake import imports, long_imports
from tests.mysql_server import wait_for

HEADER, LINE = "仓号,时间,行,列,层,粮温\n", "1号仓,2025-05-01 14:00,1,1,1,20.5\n"
WAIT_S = 120


class Hold:
    """Keeps a function from returning until it is released."""

    def __init__(self, monkeypatch, module, name):
        self.reached, self.released, function = threading.Event(), threading.Event(), getattr(module, name)

        def held(*arguments, **options):
            result = function(*arguments, **options)
            self.reached.set()
            assert self.released.wait(WAIT_S)
            return result

        monkeypatch.setattr(module, name, held)


@pytest.fixture
def finished(monkeypatch):
    """Counts the uploads that the server is done with."""
    count, take_in = threading.Semaphore(0), readings.take_in

    async def counted(*arguments):
        try:
            return await take_in(*arguments)
        finally:
            count.release()

    monkeypatch.setattr(readings, "take_in", counted)
    return lambda: count.acquire(timeout=WAIT_S)


def upload(page, content=HEADER + LINE):
    page.get_by_role("button", name="Upload a file").first.click()
    page.locator("[name=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content.encode()})
    page.locator("dialog").get_by_role("button", name="Upload", exact=True).click()
    return page.locator(".upload-progress")


def cancel(page):
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".toast")).to_have_text("The upload was cancelled. Nothing was stored.")
    expect(page.locator("dialog")).to_have_count(0)


def test_while_it_is_sent(site, depot, monkeypatch, finished):
    page, begun, received = site.visit(), threading.Event(), uploads._received
    monkeypatch.setattr(uploads, "_received", lambda request: begun.set() or received(request))
    network = page.context.new_cdp_session(page)
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 20_000}
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", slow)
    expect(upload(page, HEADER + LINE * 100_000)).to_contain_text("Sending the file")
    assert begun.wait(WAIT_S)
    cancel(page)
    assert (finished(), depot.warehouses()) == (True, [])


def test_while_a_thread_reads_it(site, depot, monkeypatch, finished):
    hold, page = Hold(monkeypatch, imports, "check_import"), site.visit()
    expect(upload(page)).to_have_text("Reading the file…")
    assert hold.reached.wait(WAIT_S)
    cancel(page)
    hold.released.set()
    assert (finished(), depot.warehouses()) == (True, [])


def test_while_a_child_works_and_while_another_waits_its_turn(site, depot, monkeypatch, finished):
    site.expected_failures.append(409)  # the child may answer before the page has hung up
    started, run_in_child, turns = threading.Event(), uploads.run_in_child, CapacityLimiter(1)
    monkeypatch.setattr(uploads, "SMALL_REQUEST_BYTES", 10)
    monkeypatch.setattr(uploads, "_one_at_a_time", turns)
    monkeypatch.setattr(
        uploads, "run_in_child", lambda *each, **options: started.set() or run_in_child(*each, **options)
    )
    hours = range(long_imports.SHORT_ROWS + 1)
    long = "仓号,时间,外温\n" + "".join(f"1号仓,{1_600_000_000 + 3600 * hour},15\n" for hour in hours)
    first = site.visit()
    second = first.context.new_page()
    second.goto(site.url)
    with depot.store.lock("import"):  # so the child cannot finish
        upload(first, long)
        assert started.wait(WAIT_S)
        upload(second)
        wait_for(lambda: turns.statistics().tasks_waiting, "the second upload")
        cancel(second)
        cancel(first)
    assert (finished(), finished(), depot.warehouses()) == (True, True, [])


def test_too_late_the_keeper_is_told_what_was_stored(site, depot, monkeypatch):
    site.expected_failures.append(409)
    hold, page = Hold(monkeypatch, readings, "import_upload"), site.visit()
    progress = upload(page)
    assert hold.reached.wait(WAIT_S)
    for _ in range(3):  # the browser closes the dialog at the second
        page.keyboard.press("Escape")
    expect(progress).to_contain_text("Too late to cancel")
    hold.released.set()
    expect(page.locator(".receipt .problem")).to_have_text("It was not cancelled in time: the file was stored.")
    expect(page.get_by_text("Scans: 1 new")).to_be_visible()
    assert depot.warehouses() == ["1号仓"]


def test_without_an_answer_the_keeper_is_told_that_it_is_not_known(site):
    site.expected_failures.append("ERR_FAILED")
    page = site.visit()
    page.route("**/imports?*", lambda route: route.abort())
    upload(page)
    expect(page.locator("dialog")).to_contain_text("not known whether the file was stored")


def test_a_client_that_merely_hangs_up_loses_nothing(site, depot, monkeypatch, finished):
    hold, client = Hold(monkeypatch, imports, "check_import"), http.client.HTTPConnection(urlsplit(site.url).netloc)
    headers = {"Authorization": f"Bearer {site.key('operator')}"}
    client.request("POST", "/api/v1/imports?upload_id=1", (HEADER + LINE).encode(), headers)
    assert hold.reached.wait(WAIT_S)
    client.close()
    hold.released.set()
    assert (finished(), depot.warehouses()) == (True, ["1号仓"])
