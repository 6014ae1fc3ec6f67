"""The first screen answers "what do I do now", on every size of screen and in both languages."""

import pytest
import time_machine
from playwright.sync_api import expect

from app.service.intake.entries import record_entry
from app.service.intake.facts import change_facts
from tests.dashboard.visits import fits, refresh
from tests.houses import DAY, HOUR, NOON, add_house, readings, store_house

SCREENS = [{"width": 360, "height": 740}, {"width": 1366, "height": 768}, {"width": 1920, "height": 1080}]
FACTS = {"grain": "wheat", "tonnes": 4700, "depth_m": 6, "storage_class": "quasi_low", "air_conditioning_kw": 20}


@pytest.fixture(autouse=True)
def houses(depot, advise):
    """`aired` has a go-ahead and a run soon after a fumigation, `burning` is sealed, and `calm` needs nothing."""
    with time_machine.travel(NOON + HOUR / 6):
        add_house(depot, "aired", NOON)
        add_house(depot, "calm", NOON, grain_c=4)
        add_house(depot, "sealed", NOON, grain_c=3)
        scans, air = readings(NOON)
        scans.temperatures_c[-6:, 1, 2, 2] = [30, 40, 52, 66, 80, 96]
        store_house(depot, "burning", scans, air)
        for house in depot.warehouses():
            change_facts(depot, house, FACTS | {"name": f"{house} 东区十二号平房仓 East"}, "Li")
        record_entry(depot, "aired", {"kind": "fumigation", "start": NOON - 12 * DAY, "end": NOON - 3 * DAY}, "Li")
        record_entry(depot, "aired", {"kind": "fan_run", "start": NOON - HOUR}, "Li")
        for house in ("burning", "sealed"):
            record_entry(depot, house, {"kind": "fumigation", "start": NOON - 2 * DAY}, "Li")
        advise()
        yield


def all_in_view(page, *locators):
    for screen in SCREENS:
        page.set_viewport_size(screen)
        assert page.evaluate("scrollY") == 0
        assert fits(page)
        for locator in locators:
            expect(locator).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("language", ["zh", "en"])
def test_what_to_do_shows_without_scrolling(site, api, language):
    page = site.visit(language=language)
    expect(page.locator(".banner")).to_be_visible()  # there is no worker, so it takes its room too
    names = page.locator("a.house .name small")
    expect(names).to_contain_text(["burning", "aired", "sealed", "calm"])
    all_in_view(page, page.locator(".tiles"), page.locator("a.house .what").first)
    for house, planned in (("aired", "03-0"), ("burning", "目前没有" if language == "zh" else "No fan run")):
        advice = api().get(f"/warehouses/{house}/advice", headers={"Accept-Language": language}).json()
        page.goto(f"{site.url}#/warehouse/{house}")
        page.wait_for_selector(".accuracy")
        expect(page.locator(".banner")).to_be_visible()
        verdict = page.locator(".verdict")
        expect(verdict.locator(".next-run")).to_contain_text(planned)
        said = [
            verdict.locator(".why", has_text=each["text"]) for each in (advice["reasons"][0], advice["gas_warning"])
        ]
        all_in_view(page, verdict.locator("h2"), *said, verdict.locator(".next-run"))


def test_the_keyboard_reaches_every_action_and_keeps_its_place(site):
    page = site.visit()
    tile = page.get_by_role("button", name="Fans to start")
    tile.press("Enter")
    expect(page.locator("a.house")).to_have_count(1)
    expect(tile).to_be_focused()
    row = page.locator("a.house").element_handle()
    row.focus()
    refresh(page)
    page.wait_for_function("row => !row.isConnected", arg=row)
    page.keyboard.press("Enter")
    page.wait_for_selector(".accuracy")
    reached = set()
    for _ in range(30):
        page.keyboard.press("Tab")
        reached.add(page.evaluate("document.activeElement.textContent"))
    logged = {f"Log {what}" for what in ("equipment", "moisture", "a fumigation or handling", "a gas test", "its end")}
    assert reached >= logged | {"End the fan run", "Edit warehouse", "Update advice", "Record cards", "Daily report"}
