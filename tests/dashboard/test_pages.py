"""What keepers see, in a real browser."""

import math
import re

import numpy as np
from playwright.sync_api import expect

from app.api.routes import session
from app.service.intake.entries import record_entry
from app.service.intake.facts import change_facts
from app.store.operations.keys import revoke_key
from app.store.results.advice import last_report, save_report
from tests.dashboard.visits import PHONE, drawn, fits, refresh
from tests.houses import DAY, add_house, readings, store_house, this_hour

MARKUP = '<img src=x onerror=alert(1)>"{count}'


def test_signing_in_and_out(site, depot, monkeypatch):
    monkeypatch.setattr(session, "STARTING_S", math.inf)
    site.expected_failures.append(401)
    page, key = site.visit(None, language=None), site.key("viewer")
    page.get_by_label("密钥").fill("错的")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("密钥无效")
    page.get_by_role("button", name="English").click()
    page.get_by_label("Key").fill(f" {key} ")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Ask an operator to upload readings")).to_be_visible()
    expect(page.locator(".banners")).to_have_text(re.compile("^Granair is starting[^.]*.[^.]*.$"))
    monkeypatch.setattr(session, "STARTING_S", 0)
    refresh(page)
    expect(page.locator(".banners")).to_contain_text("The worker gives no sign of life")
    assert key not in page.evaluate("document.cookie + JSON.stringify(localStorage)")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Key")).to_be_visible()
    assert not page.context.cookies()

    page.goto(f"{site.url}#key={key}")
    expect(page.get_by_role("heading", name="Depot")).to_be_visible()
    assert key not in page.url
    expect(page.locator(".banner")).to_be_visible()  # or a request on its way would reload the page under the test
    with depot.store.write() as connection:
        revoke_key(connection, "viewer")
    refresh(page)
    expect(page.get_by_label("Key")).to_be_visible()


def test_signing_out_after_another_tab_signed_in_and_then_opening_a_report(site, depot):
    site.expected_failures.append(401)
    change_facts(depot, "1#", {}, "test", create=True)
    page, key = site.visit("viewer"), site.key("operator")
    expect(page.locator(".banner")).to_be_visible()  # it has loaded all that it will
    page.context.request.post(f"{site.url}api/v1/session", headers={"Authorization": f"Bearer {key}"})
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Key")).to_be_visible()
    assert not page.context.cookies()

    page.goto(f"{site.url}api/v1/warehouses/1%23/report?language=zh")
    page.get_by_role("link", name="登录").click()
    page.get_by_label("Key").fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="粮情日报")).to_contain_text("1#")


def test_a_hundred_warehouses_most_urgent_first(site, depot, advise):
    add_house(depot, "calm", this_hour(), grain_c=3)
    add_house(depot, "warm", this_hour())
    advise()
    for number in range(98):
        change_facts(depot, f"copy {number}", {}, "test", create=True)
        with depot.store.write() as connection:
            save_report(
                connection, last_report(connection, "calm").model_copy(update={"warehouse_id": f"copy {number}"})
            )
    page = site.visit("viewer", viewport=PHONE)
    rows = page.locator("a.house")
    expect(rows).to_have_count(100)
    expect(rows.first).to_contain_text(re.compile(r"warm.*Start the fans · Cooling.*averages 22"))
    assert fits(page)
    page.get_by_role("searchbox").fill("COPY 9")
    expect(rows).to_have_count(9)
    page.get_by_role("button", name="Fans to start").click()
    expect(page.get_by_text("No warehouse matches")).to_be_visible()
    page.get_by_role("searchbox").fill("")
    rows.click()
    expect(page.locator(".advice")).to_contain_text(f"{this_hour().astimezone(depot.zone):%H:%M}")
    expect(page.locator(".plan")).to_contain_text("Cooling")
    expect(page.locator(".heading .button:not(.link), .actions button")).to_have_text(["Daily report"])
    assert not [url for url in site.requested if "plotly" in url]


def test_the_pictures_follow_the_slider(site, depot, advise):
    scans, air = readings(this_hour(), warming_c_per_day=0.3)
    scans.temperatures_c[-3:, 0, 1, 0] = np.nan
    store_house(depot, "a", scans, air)
    record_entry(depot, "a", {"kind": "fan_run", "start": this_hour() - 9 * DAY, "end": this_hour() - 8 * DAY}, "test")
    advise(this_hour() - 5 * DAY)
    advise()
    page = site.visit("viewer", "a")
    layer = drawn(page, ".temperature")
    shown = "chart => [chart.data[0].zmin, chart.data[0].zmax, [...new Set(chart.data[2].marker.symbol)].sort()]"
    *scale, symbols = layer.evaluate(shown)
    assert symbols == ["circle", "x-thin"]
    page.get_by_role("slider").press("End")
    expect(page.locator(".day")).to_have_text(f"{depot.day(this_hour()) + 30 * DAY}Forecast, day 30")
    drawn(page, ".temperature")
    expect(layer.locator(".trace:has(.point)").first.locator(".point")).to_have_count(16)
    page.wait_for_function("() => document.querySelector('.chart').data[2].marker.symbol[0] === 'diamond-open'")
    assert layer.evaluate(shown) == [*scale, ["diamond-open"]]
    traces = "chart => chart.data.map(trace => trace.type)"
    for card, kind in (("variance", "contour"), ("demand", "heatmap"), ("priority", "heatmap"), ("cloud", "scatter3d")):
        assert kind in drawn(page, f".{card}").evaluate(traces)
    history = drawn(page, ".history")
    marked = history.evaluate(
        "chart => chart.layout.shapes.filter(shape => shape.type === 'rect').map(shape => shape.x0)"
    )
    assert marked == [f"{(this_hour() - 9 * DAY).astimezone(depot.zone):%Y-%m-%dT%H:%M}"]
    assert history.evaluate("chart => chart.data.some(trace => trace.fill)")
    with page.expect_response(re.compile(r"history\?row=\d&column=4&layer=\d&days=365")) as answer:
        for choice in ("Sensor", "1 year"):
            page.locator(".history").get_by_role("button", name=choice).click()
        page.locator(".history").get_by_role("combobox", name="Column").select_option("4")
    has_band = "([chart, high]) => chart.data.some(trace => trace.fill && `${trace.y}` === `${high}`)"
    page.wait_for_function(has_band, arg=[history.element_handle(), answer.value.json()["sensor_high_c"][-30:]])
    assert drawn(page, ".accuracy").evaluate("chart => chart.data[1].x") == [1, 2, 3, 4, 5]


def test_one_sensor_on_a_phone_in_chinese(site, depot, advise):
    add_house(depot, "a", this_hour(), grid=(1, 1, 1))
    advise()
    page = site.visit("viewer", "a", "zh", PHONE)
    for card in (".temperature", ".variance", ".demand", ".history"):
        drawn(page, card)
    page.get_by_role("button", name="按区块").click()
    drawn(page, ".temperature")
    page.locator(".more summary").first.click()
    assert fits(page)
    assert set(re.findall(r"[A-Za-z]{4,}", page.locator("body").inner_text())) <= {"Granair", "English"}


def test_names_and_notes_stay_text(site, depot, advise):
    name = "<b>1 + 1%41 #?&号仓"
    add_house(depot, name, this_hour(), grid=(7, 10, 4))
    change_facts(depot, name, {"name": MARKUP + "W" * 60}, "test")
    record_entry(depot, name, {"kind": "moisture", "time": this_hour(), "moisture_pct": 12, "note": MARKUP}, MARKUP)
    advise()
    page = site.visit("admin", viewport=PHONE)
    expect(page.locator("a.house")).to_contain_text(name)
    assert fits(page)
    page.locator("a.house").click()
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(page.locator(".typed")).to_have_text(MARKUP)
    assert fits(page)
    page.get_by_role("button", name="Daily report").click()
    with page.expect_download() as download:
        page.get_by_text("Download xlsx").click()
    assert download.value.path().read_bytes()[:2] == b"PK"
    with page.expect_popup() as opened:
        page.get_by_text("Open to print").click()
    report = opened.value
    expect(report.locator("h1")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == report.locator("img").count() == 0
    pages = re.findall(rb"/MediaBox \[0 0 (\d+)\S* (\d+)", report.pdf(prefer_css_page_size=True))
    assert pages == [(b"594", b"841")]  # one sheet of A4


def test_empty_stale_and_lost_states_say_what_to_do(site, depot, advise):
    site.expected_failures += [404, "ERR_INTERNET_DISCONNECTED"]
    add_house(depot, "old", this_hour() - 20 * DAY)
    add_house(depot, "young", this_hour(), days=2)
    change_facts(depot, "bare", {}, "test", create=True)
    advise()
    change_facts(depot, "new", {}, "test", create=True)
    page = site.visit(viewport=PHONE)
    expect(page.locator(".old")).to_contain_text("20 days ago")
    for house, text in (
        ("old", "The forecast is stale"),
        ("young", "A forecast needs"),
        ("bare", "There is no usable scan"),
        ("new", "There is no advice yet"),
        ("missing", "This does not exist"),
    ):
        page.goto(f"{site.url}#/warehouse/{house}")
        expect(page.locator("main")).to_contain_text(text)
    page.locator("a.brand").click()
    expect(page.locator("a.house")).to_have_count(4)
    page.context.set_offline(True)
    refresh(page)
    expect(page.locator(".lost")).to_contain_text("Do not act on it")
    page.context.set_offline(False)
    refresh(page)
    expect(page.locator(".lost")).to_have_count(0)


def test_a_late_answer_to_an_earlier_refresh_leaves_the_warning_up(site, depot):
    site.expected_failures += ["ERR_FAILED"]
    change_facts(depot, "bare", {}, "test", create=True)
    page, held = site.visit(), []
    expect(page.locator(".banner")).to_be_visible()  # there is no worker
    page.route("**/status", lambda route: held.append(route))
    with page.expect_request("**/status"):
        refresh(page)
    page.route("**/warehouses?*", lambda route: route.abort())
    refresh(page)
    expect(page.locator(".lost")).to_be_visible()
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.wait_for_timeout(300)
    assert page.locator(".lost").is_visible()
