"""What keepers type into forms, and the log on screen."""

import time_machine
from playwright.sync_api import expect

from app.grain.facts import WarehouseFacts
from app.grain.places.layout import Cable, Layout
from app.service.intake.entries import read_log, record_entry
from app.service.intake.facts import change_facts, read_facts
from app.store.layouts import save_layout
from tests.dashboard.test_actions import submit
from tests.dashboard.visits import PHONE, fits
from tests.houses import DAY, HOUR, add_house, readings, store_house, this_hour


def test_numbers_are_read_rightly_or_refused_and_contradictions_are_questioned(site, depot):
    site.expected_failures.append(422)
    change_facts(depot, "a", {"tonnes": 5000, "length_m": 48, "width_m": 21}, "Li", create=True)
    page = site.visit("operator", "a", "zh", PHONE)
    dialog, wrong = page.locator("dialog"), page.locator("[aria-invalid=true]")
    submit(
        page, "编辑仓房", {"tonnes": "四千吨", "fan_power_kw": "5千", "safe_moisture_pct": "130", "depth_m": "0,125"}
    )
    expect(wrong).to_have_count(4)
    submit(page, None, {"tonnes": "10³", "fan_power_kw": "⑤", "safe_moisture_pct": "13"})
    expect(wrong).to_have_count(3)
    names = dialog.locator("[name]").evaluate_all("inputs => inputs.map(input => input.name)")
    assert set(names) == {*WarehouseFacts.model_fields, "holds", "since"}

    dialog.get_by_text("台账信息").click()
    right = {"tonnes": "４,８００", "fan_power_kw": "7。5", "safe_moisture_pct": "12,5", "depth_m": "65"}
    submit(page, None, right | {"house_code": "1", "cooling_stages": "soon"})
    expect(wrong).to_have_count(2)
    submit(page, None, {"house_code": "", "cooling_stages": ""})
    expect(dialog).to_contain_text("粮堆体积不符")
    assert read_facts(depot, "a").facts.tonnes == 5000
    dialog.locator("[name=holds]").select_option("correct")
    submit(page, None, {"depth_m": "6,5"})
    expect(dialog).to_have_count(0)
    saved = read_facts(depot, "a")
    assert ([getattr(saved.facts, name) for name in right], saved.earlier) == ([4800, 7.5, 12.5, 6.5], {})

    submit(page, "编辑仓房", {"tonnes": "480"})
    submit(page, None, {}, "确认无误，保存")
    expect(page.locator(".heading")).to_contain_text("480")


def test_an_unchanged_value_can_be_confirmed_for_a_lot_but_not_dated(site, depot):
    with time_machine.travel(this_hour() - 400 * DAY):
        change_facts(depot, "a", {"tonnes": 5000}, "Li", create=True)
    record_entry(depot, "a", {"kind": "loading", "start": this_hour() - 9 * DAY, "end": this_hour() - DAY}, "Li")
    page = site.visit("operator", "a")
    dialog = page.locator("dialog")
    page.get_by_role("button", name="Edit warehouse").first.click()
    dialog.locator("[name=holds]").select_option("since")
    submit(page, None, {"since": "2025-01-01T08:00"}, "Save")
    expect(dialog).to_contain_text("No value is changed.")
    dialog.locator("[name=holds]").select_option("lot")
    submit(page, None, {}, "Save")
    expect(dialog).to_have_count(0)
    assert read_facts(depot, "a").holds_since("tonnes") is not None


def test_what_goes_on_is_ended_beside_the_advice_and_the_log_tells_who_did_what(site, depot, advise):
    add_house(depot, "a", this_hour())
    change_facts(depot, "a", {"air_conditioning_kw": 20}, "Li")
    record_entry(depot, "a", {"kind": "fan_run", "start": this_hour() - DAY}, "Li")
    for hours in range(1, 9):  # so that the run is not on the log's first page
        record_entry(depot, "a", {"kind": "moisture", "time": this_hour() - hours * HOUR, "moisture_pct": 12}, "Li")
    advise()
    page = site.visit("operator", "a", viewport=PHONE)
    going_on, log = page.locator(".going-on"), page.locator(".log")
    expect(going_on.get_by_role("button", name="Log its end")).to_be_visible()
    expect(page.get_by_role("button", name="End the fan run")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Log a fan run")).to_have_count(0)
    submit(page, "End the fan run", {}, "Save")
    expect(going_on).to_have_count(0)
    submit(page, "Log equipment", {"setpoint_c": "23"}, "Save")
    expect(going_on).to_contain_text("Air conditioning · 23.0 °C")
    log.locator("select").select_option("spring_sealing")
    submit(page, None, {}, "Save")
    expect(going_on).to_contain_text("Sealed for the summer")
    log.get_by_text("Show corrected and withdrawn entries").click()
    log.get_by_text("Show more").click()
    expect(log).to_contain_text("started by Li, ended by operator")
    expect(log.locator(".withdrawn")).to_contain_text("Replaced by operator")
    assert fits(page)


def test_an_inspection_is_logged_from_the_alert_by_the_cables_name(site, depot, advise):
    scans, air = readings(this_hour(), days=70)
    scans.temperatures_c[-25:, 1, 2, 2] += [0.5 * day for day in range(25)]
    store_house(depot, "a", scans, air)
    cables = [Cable(row=x, column=y, name=f"K{x}{y}") for x in range(1, 5) for y in range(1, 5)]
    with depot.store.write() as connection:
        save_layout(connection, "a", Layout(cables=cables), "Li")
    advise()
    page = site.visit("operator", "a")
    alert = page.locator(".alerts li", has_text="Hot spot")
    alert.get_by_role("button", name="Log an inspection").click()
    expect(page.locator("[name=cable] option:checked")).to_have_text("K23")
    page.locator("[name=finding]").select_option("insects")
    submit(page, None, {"insects_per_kg": "12", "done": "Fumigation ordered"}, "Save")
    expect(alert).to_contain_text("Insects · cable K23, sensor 3 · 12 insects per kg · Fumigation ordered")
    entry = read_log(depot, "a")[0].entry
    assert (entry.row, entry.column, entry.layer) == (2, 3, 3)
