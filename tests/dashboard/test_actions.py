"""What operators do, in a real browser."""

from datetime import UTC, datetime

import pytest
import time_machine
from playwright.sync_api import expect

from app.service.intake.entries import read_log, record_entry
from app.service.jobs.catch_up import CatchUp
from app.store.operations.jobs import requested_jobs
from tests.dashboard.visits import PHONE, refresh
from tests.houses import DAY, add_house, readings, store_house, this_hour
from tests.mysql_server import wait_for

HEADER = "仓号,检测时间,行,列,层,温度\n"


def submit(page, opener, values, action="保存"):
    if opener:
        page.get_by_role("button", name=opener).first.click()
    for name, value in values.items():
        page.locator(f"dialog [name={name}]").fill(value)
    page.locator("dialog").get_by_role("button", name=action, exact=True).click()


def test_logging_in_depot_time_with_refusals_in_chinese(site, depot, advise):
    site.expected_failures.append(422)
    add_house(depot, "a", this_hour())
    advise()
    page = site.visit("operator", "a", "zh", PHONE)
    dialog, log = page.locator("dialog"), page.locator(".log .list")
    for opener, values, complaint in (
        ("登记水分", {}, "请填写此项"),
        (None, {"moisture_pct": "55"}, "不能大于 40"),
        (None, {"moisture_pct": "12.5", "time": "2150-01-01T08:00"}, "时间不能晚于当前时间"),
        (None, {"time": "1980-01-01T08:00"}, "请检查年份"),
    ):
        submit(page, opener, values)
        expect(dialog).to_contain_text(complaint)
    submit(page, None, {"time": "2025-07-01T08:30"})
    expect(log).to_contain_text("2025-07-01 08:30")
    assert read_log(depot, "a")[0].entry.time == datetime(2025, 7, 1, 8, 30, tzinfo=depot.zone)

    submit(page, "登记通风", {"start": "2025-07-02T20:00", "end": "2025-07-02T19:00"})
    expect(dialog).to_contain_text("结束时间早于开始时间")
    submit(page, None, {"end": "2025-07-03T06:00", "energy_kwh": "80"})
    expect(log).to_contain_text("10.0 小时 · 80 kWh")
    submit(page, "撤销", {}, "撤销")
    expect(log).not_to_contain_text("通风作业")

    expect(page.locator(".verdict h2")).to_contain_text("开机通风")
    submit(page, "登记熏蒸", {})
    expect(page.locator(".verdict")).to_contain_text("严禁人员进入")
    submit(page, "登记结束", {})
    expect(log).not_to_contain_text("未结束")
    assert [(record.entry.kind, record.recorded_by) for record in read_log(depot, "a")] == [
        ("fumigation", "key:operator"),
        ("moisture", "key:operator"),
    ]


def test_acknowledging_editing_and_running(site, depot, api, advise, networks):
    site.expected_failures.append(422)
    scans, air = readings(this_hour())
    scans.temperatures_c[-9:, 1, 2] = -127
    store_house(depot, "a", scans, air)
    api().patch("/warehouses/a", json={"depth_m": 6})
    advise()
    watcher = site.visit("viewer", "a", viewport=PHONE)
    expect(watcher.locator(".alerts")).to_contain_text("not yet acknowledged")
    expect(watcher.locator(".alerts button")).to_have_count(0)
    page = site.visit("operator", "a", viewport=PHONE)
    page.locator(".alerts li", has_text="Sensor fault").get_by_role("button", name="Acknowledge").click()
    expect(page.locator(".alerts")).to_contain_text("seen by operator")
    refresh(watcher)
    expect(watcher.locator(".alerts")).to_contain_text("seen by operator")

    submit(page, "Edit warehouse", {"name": "East", "tonnes": "0", "depth_m": ""}, "Save")
    expect(page.locator("label", has_text="Quantity")).to_contain_text("Enter more than 0.")
    api().patch("/warehouses/a", json={"width_m": 20})  # a colleague, meanwhile
    page.locator("[name=subtropical]").select_option("false")
    submit(page, None, {"tonnes": "5200"}, "Save")
    expect(page.locator("h1")).to_have_text("East")
    facts = {name: value for name, value in api().get("/warehouses/a").json()["facts"].items() if value is not None}
    assert facts == {"name": "East", "tonnes": 5200, "width_m": 20, "subtropical": False}

    def both_requested():
        with depot.store.read() as connection:
            return len(requested_jobs(connection)) == 2

    page.get_by_role("button", name="Update advice").click()
    wait_for(both_requested, "the requests")
    CatchUp(depot, networks).run(datetime.now(UTC))
    expect(page.get_by_role("status")).to_have_text("The forecasts and the advice are up to date.")


def test_uploading_with_refusals_in_chinese(site, depot):
    site.expected_failures.append(422)
    page = site.visit("operator", language="zh")
    page.get_by_role("button", name="上传文件").first.click()
    line = "1号仓,2025-05-01 14:00,1,1,1,20.5\n"
    for content, answer in (
        ("", "文件中没有粮情数据"),
        ("甲,乙\n1,2\n", "无法识别表头"),
        ("PK\x03\x04broken", "文件已损坏"),
        (HEADER[3:] + line[4:], "没有找到“仓号”列"),
        (HEADER + line.replace("1号仓", "1/2"), "不能含斜杠"),
        (HEADER + line + line.replace("20.5", "热"), "第 3 行：“粮温”的值 '热' 不是有效的数值"),
        (HEADER + line + line.replace("2025-05-01 14:00", "昨天"), "第 3 行：无法识别时间 '昨天'"),
        (HEADER + line.replace("2025-05-01", "01/05/2025"), "日期有两种读法"),
        ("仓房号,测温时间,布点号0,布点号1,布点号2,布点号3\n1号仓,2025-05-01 14:00,20,21,22,23\n", "行数x列数x层数”"),
        (HEADER + line, "测温次数：新增 1，"),
    ):
        assert depot.warehouses() == []
        page.locator("[name=file]").set_input_files(
            {"name": "粮温.csv", "mimeType": "text/csv", "buffer": content.encode()}
        )
        submit(page, None, {}, "上传")
        expect(page.locator("dialog")).to_contain_text(answer)
    expect(page.locator("a.house")).to_contain_text("1号仓")


def test_from_a_planned_end_to_air_that_tests_safe(site, depot, advise):
    add_house(depot, "a", this_hour())
    with time_machine.travel(this_hour() - 9 * DAY):
        record_entry(depot, "a", {"kind": "fumigation", "start": this_hour(), "end": this_hour() + 8 * DAY}, "Li")
    advise()
    page = site.visit("operator", "a")
    verdict = page.locator(".verdict")
    expect(page.locator(".alerts")).to_contain_text("End of sealing not confirmed")
    submit(page, "Correct", {}, "Save")
    expect(page.locator(".toast")).to_contain_text("Nothing was changed")
    submit(page, "Confirm its end", {}, "Save")
    expect(page.locator(".log")).not_to_contain_text("End not confirmed")
    advise()
    page.get_by_text("All warehouses").click()
    expect(page.locator("a.house.sealed .what")).to_contain_text("Gas: keep people away · Start the fans")
    page.locator("a.house").click()
    expect(verdict.locator(".why")).to_contain_text("keep people away from it until")
    page.get_by_role("button", name="Log a gas test").click()
    page.locator("dialog [name=safe]").select_option("true")
    submit(page, None, {}, "Save")
    expect(page.locator(".advice.go h2")).to_have_text("Start the fans · Cooling")


def test_a_second_open_run_offers_to_end_the_first(site, depot, advise):
    site.expected_failures.append(409)
    add_house(depot, "a", this_hour())
    record_entry(depot, "a", {"kind": "fan_run", "start": this_hour() - DAY}, "Li")
    advise()
    page = site.visit("operator", "a")
    page.once("dialog", lambda question: question.accept())
    page.locator(".log select").select_option("fan_run")
    submit(page, None, {}, "Save")
    expect(page.locator(".log li")).to_have_count(2)
    second, first = (record.entry for record in read_log(depot, "a"))
    assert (first.end, second.end) == (second.start, None)


@pytest.mark.parametrize("house", [None, "a"])
def test_a_page_that_has_lost_its_connection_lets_the_go_ahead_run_out(site, depot, advise, house):
    site.expected_failures.append("ERR_FAILED")
    add_house(depot, "a", this_hour())
    advise()
    page = site.visit("viewer", house)
    expect(page.locator("main")).to_contain_text("Start the fans")
    page.route("**/api/**", lambda route: route.abort())
    page.clock.set_fixed_time(datetime.now(UTC) + DAY / 8)
    refresh(page)
    expect(page.locator("main")).to_contain_text("The go-ahead has run out")
    expect(page.locator("main")).not_to_contain_text("Start the fans")
