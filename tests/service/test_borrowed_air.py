"""A warehouse without an outside sensor uses another's, with all the doubts that come with it."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
import time_machine

from app.service.depot import Depot
from app.service.depot_news import live_news
from app.service.settings import Settings
from tests.houses import DAY, HOUR, add_house, readings, store_house, this_hour


def without_outside(depot, since):
    scans, air = readings(this_hour())
    silent = air.times >= np.datetime64(since.replace(tzinfo=None))
    blank = {
        name: np.where(silent, np.nan, getattr(air, name))
        for name in ("outside_c", "outside_rh_pct", "precipitation_mm")
    }
    store_house(depot, "b", scans, replace(air, **blank))


@pytest.fixture(autouse=True)
def lender(depot):
    with time_machine.travel(this_hour() + HOUR / 6):
        add_house(depot, "a", this_hour(), air_c=4)
        yield


@pytest.mark.parametrize("news", [{"precipitation": 1}, {"outside_humidity": 92}, {"outside_temperature": -127}])
def test_it_says_so_and_the_lenders_news_withdraws_its_go_ahead_at_once(depot, store_kind, advise, api, news):
    without_outside(depot, this_hour() - 99 * DAY)
    advise()
    advice = api().get("/warehouses/b/advice").json()
    assert (advice["action"], advice["air_c"]) == ("start", 4)
    assert {"code": "air_borrowed", "values": {"warehouse": "a"}}.items() <= advice["reasons"][-1].items()
    reading = {"time": datetime.now(UTC).isoformat(), "outside_temperature": 4, "outside_humidity": 55} | news
    api().post("/warehouses/a/air", json=[reading]).raise_for_status()
    assert api().get("/warehouses/b/advice").json()["mode"] == "none"


def test_a_sensor_that_has_just_fallen_silent_is_not_replaced(depot, advise, api):
    without_outside(depot, this_hour() - DAY)
    advise()
    assert api().get("/warehouses/b/advice").json()["reasons"][0]["code"] == "stale_air"


@pytest.mark.parametrize("air_c", [-127, 21])
def test_air_from_a_clock_that_runs_a_little_fast_withdraws_it_too(depot, advise, api, air_c):
    advise()
    assert api().get("/warehouses/a/advice").json()["mode"] == "cooling"
    reading = {"time": (datetime.now(UTC) + HOUR / 30).isoformat(), "outside_temperature": air_c}
    api().post("/warehouses/a/air", json=[reading]).raise_for_status()
    assert api().get("/warehouses/a/advice").json()["mode"] == "none"


@pytest.mark.parametrize(("house", "news"), [("c", {"precipitation": 2}), ("b", {"outside_humidity": 98})])
def test_rain_at_a_third_house_and_its_own_fog_count_too(depot, advise, api, house, news):
    without_outside(depot, this_hour() - 99 * DAY)
    add_house(depot, "c", this_hour() - HOUR)
    advise()
    assert api().get("/warehouses/b/advice").json()["mode"] == "cooling"
    api().post(f"/warehouses/{house}/air", json=[{"time": datetime.now(UTC).isoformat()} | news]).raise_for_status()
    assert api().get("/warehouses/b/advice").json()["mode"] == "none"


def test_mysql_reads_only_the_last_week_to_find_a_lender(mysql_server):
    depot = Depot.open(Settings(database_url=mysql_server.url(mysql_server.new_database())))
    add_house(depot, "a", this_hour(), days=400)
    add_house(depot, "b", this_hour() - 8 * DAY, days=400)
    with depot.store.read() as connection:

        def rows_read():
            return sum(int(n) for _, n in connection.exec_driver_sql("SHOW SESSION STATUS LIKE 'Handler_read%%'"))

        before = rows_read()
        assert live_news(depot, connection, ["a", "b"], this_hour())["b"].air_lender.warehouse_id == "a"
        assert rows_read() - before < 400
