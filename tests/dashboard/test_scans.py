"""The pictures show the newest readings, doubtful ones too, and leave the reader where they are."""

import numpy as np
import pytest
import time_machine
from playwright.sync_api import expect

from tests.dashboard.visits import drawn, refresh
from tests.houses import DAY, HOUR, NOON, readings, store_house
from tests.rescans import rescan


@pytest.fixture(autouse=True)
def late_evening():
    with time_machine.travel(NOON + 8 * HOUR):
        yield


def test_scans_doubts_and_corrections_in_a_flat_house(site, depot, advise):
    scans, air = readings(NOON, days=10, grid=(3, 3, 2))
    scans.temperatures_c[:, 0, 2] = np.nan
    store_house(depot, "a", scans, air)
    rescan(depot, scans, NOON + 5 * HOUR, {(2, 1, 0): 23.5, (1, 1, 0): 48})
    advise()
    page = site.visit("viewer", "a")
    day, history = page.locator(".day b"), page.locator(".history")
    remark = page.locator(".temperature figcaption span").first
    expect(day).to_have_text("2025-03-01 19:00")
    expect(page.locator(".heading")).to_contain_text("16 sensors on 8 cablesHottest sensor: 23.5 °C · Row 3, column 2")
    expect(remark).to_have_text("up to 23.5 °C 48.0 °C?")
    expect(page.locator(".doubts li")).to_have_text("48.0 °C? Row 2, column 2, layer 1")
    expect(drawn(page, ".temperature").locator(".textpoint")).to_have_text(["23.5", "48.0?"])
    assert drawn(page, ".history").evaluate("chart => chart.data.at(-1).y") == [48]
    page.get_by_role("button", name="Earlier scan").click()
    expect(day).to_have_text("2025-03-01 14:00")
    expect(page.locator(".doubts")).to_be_empty()
    page.get_by_role("button", name="By block").click()
    expect(drawn(page, ".temperature").locator(".textpoint")).to_have_text(
        f"{np.nanmean(scans.temperatures_c[-1]):.1f}"
    )
    page.get_by_role("button", name="By sensor").click()

    history.get_by_role("combobox", name="Row").select_option("1")
    expect(history.get_by_role("combobox", name="Column").locator("option")).to_have_text(["1", "2"])
    page.get_by_role("button", name="Previous day").click()
    expect(day).to_have_text("2025-02-28 14:00")
    rescan(depot, scans, NOON + 6 * HOUR, {})
    rescan(depot, scans, NOON - DAY, {(2, 2, 0): 23.3})
    refresh(page)
    expect(remark).to_have_text("up to 23.3 °C")
    expect(day).to_have_text("2025-02-28 14:00")
    expect(history.get_by_role("combobox", name="Row")).to_have_value("1")
    page.get_by_role("button", name="Last scan").click()
    expect(day).to_have_text("2025-03-01 20:00")


def test_a_layout_reaches_an_open_page_and_a_silo_shows_its_doubts(site, depot, api, advise):
    scans, air = readings(NOON, days=10, grid=(1, 5, 4))
    store_house(depot, "a", scans, air)
    rescan(depot, scans, NOON + 5 * HOUR, {(0, 0, 2): 23.5, (0, 1, 2): 48})
    advise()
    page = site.visit("viewer", "a")
    expect(page.locator(".heading")).to_contain_text("1×5×4 sensors")
    api().patch("/warehouses/a/layout", json={"shape": "round", "rings": [1, 4]}).raise_for_status()
    refresh(page)
    expect(page.locator(".heading")).to_contain_text("20 sensors on 5 cables")
    plan = page.locator(".placed figure").first
    expect(plan.locator("figcaption")).to_have_text("Plan at level 3up to 23.5 °C 48.0 °C?")
    expect(plan.locator("g:has(> .doubtful) .value")).to_have_text("48.0?")
    expect(plan.locator("g:has(> .hottest) .value")).to_have_text("23.5")


def test_nothing_that_was_not_read_passes_for_a_reading(site, depot, api, advise):
    scans, air = readings(NOON, days=10, grid=(4, 4, 2))
    scans.temperatures_c[:, 2:, 2:] = np.nan  # a block without a sensor
    scans.temperatures_c[:, 0, 0, 0] += 4
    store_house(depot, "a", scans, air)
    rescan(depot, scans, NOON + 5 * HOUR, {(0, 0, 0): np.nan, (2, 1, 0): 23.5})  # the hottest sensor falls silent
    advise()
    assert api().get("/warehouses/a/advice").json()["summary"]["hottest_c"] == 23.5
    page = site.visit("viewer")
    expect(page.locator("a.house")).to_contain_text("Hottest23.5 °C")
    page.locator("a.house").click()
    expect(page.locator(".heading")).to_contain_text("Hottest sensor: 23.5 °C")
    expect(page.locator(".advice")).to_contain_text("Hottest point23.5 °C")
    demand = drawn(page, ".demand")
    lacking = "chart => chart.data[0].z.map(row => row.map(value => value === null))"
    assert demand.evaluate(lacking) == [[False, False], [False, True]]
    expect(demand.locator(".heatmap-label")).to_have_count(3)
    blank = np.array(drawn(page, ".variance").evaluate(lacking))
    assert blank[9:, 9:].all()
    assert blank.sum() == 8 * 8
