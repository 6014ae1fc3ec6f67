"""With no worker at all, whatever forbids the fans shows in the very next answer."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from app.service import standing_advice
from app.service.jobs import hourly_advice
from app.service.jobs.hourly_advice import update_advice
from app.store.results.changes import last_action_change
from tests.houses import DAY, HOUR, add_house, readings, store_house, this_hour

MINUTE = timedelta(minutes=1)


def ago(span):
    return (datetime.now(UTC) - span).isoformat(timespec="seconds")


def air(age=0 * HOUR, **values):
    reading = {"time": ago(age), "outside_temperature": 5, "outside_humidity": 55, "precipitation": 0}
    return "air", [reading | values]


def scan(hot_c, age=0 * HOUR):
    field_c = readings(this_hour())[0].temperatures_c[-1].round(1).tolist()
    field_c[1][1][2] = hot_c
    return "readings", [{"time": ago(age), "temperatures_c": field_c}]


@pytest.fixture
def advise(depot, networks):
    return lambda: update_advice(depot, networks, "a", datetime.now(UTC)).details.advice


@pytest.fixture
def client(depot, api, advise):
    with time_machine.travel(this_hour() + 10 * MINUTE):
        add_house(depot, "a", this_hour())
        assert advise().action == "start"
        yield api()


def send(client, path, body):
    return client.post(f"/warehouses/a/{path}", json=body).raise_for_status().json()


def actions_announced(client):
    return [change["detail"] for change in client.get("/changes").json()["items"] if change["kind"] == "action_changed"]


@pytest.mark.parametrize(
    ("news", "why"),
    [
        (lambda: air(precipitation=0.2), "precipitation"),
        (lambda: air(-5 * MINUTE, precipitation=0.2), "precipitation"),  # from a clock that runs fast
        (lambda: air(precipitation=32700), "precipitation"),  # a weather office's code for a trace
        (lambda: air(precipitation=20000), "precipitation_unreadable"),
        (lambda: air(outside_humidity=88), "air_humidity"),
        (lambda: air(-5 * MINUTE, outside_humidity=88), "air_humidity"),
        (lambda: air(outside_temperature=None, outside_humidity=88), "air_humidity"),
        (lambda: scan(60), "sudden_rise"),
        (lambda: scan(70), "sudden_rise"),
        (lambda: scan(70, -5 * MINUTE), "sudden_rise"),
        (lambda: ("log", {"kind": "unloading", "start": ago(MINUTE)}), "unloading"),
        (lambda: ("log", {"kind": "fumigation", "start": ago(MINUTE)}), "fumigation"),
    ],
)
def test_a_go_ahead_is_withdrawn_everywhere_at_once(store_kind, client, news, why):
    send(client, *news())
    advice, (listed,) = client.get("/warehouses/a/advice").json(), client.get("/warehouses").json()["items"]
    for shown in (advice, advice["summary"], listed["summary"], actions_announced(client)[-1]):
        assert (shown["mode"], shown["valid_until"], shown["action"] in ("pause", "keep_closed")) == (
            "none",
            None,
            True,
        )
    assert why in [reason["code"] for reason in advice["reasons"]]
    assert not any(mode["allowed"] for mode in advice["modes"])
    assert all(datetime.fromisoformat(w["start"]) > datetime.now(UTC) for w in advice["fan_plan"]["windows"])
    assert "Start the fans" not in client.get("/warehouses/a/report").text
    assert [change["mode"] for change in actions_announced(client)] == ["cooling", "none"]


def test_harmless_news_leaves_the_go_ahead_standing(client):
    for news in (air(), scan(85), ("log", {"kind": "moisture", "time": ago(DAY), "moisture_pct": 12})):
        send(client, *news)
        assert client.get("/warehouses/a/advice").json()["action"] == "start"
    assert len(actions_announced(client)) == 1


@pytest.mark.parametrize("next_c", [None, 70])
def test_neither_silence_nor_the_same_value_again_clears_a_leap(client, next_c):
    send(client, *scan(70, 5 * MINUTE))
    send(client, *scan(next_c))
    assert client.get("/warehouses/a/advice").json()["reasons"][0]["code"] == "sudden_rise"


def test_a_gauge_that_falls_silent_in_the_rain_has_not_said_that_it_stopped(client):
    send(client, "air", [{"time": this_hour().isoformat(), "precipitation": 3}])
    with time_machine.travel(this_hour() + 2 * HOUR):
        send(client, *air(precipitation=None))
        assert client.get("/warehouses/a/advice").json()["reasons"][0]["code"] == "precipitation"


def test_only_the_job_gives_a_go_ahead_and_it_announces_one_that_returns(client, advise):
    record = send(client, "log", {"kind": "loading", "start": ago(MINUTE)})
    advise()
    client.delete(f"/warehouses/a/log/{record['id']}")
    assert client.get("/warehouses/a/advice").json()["reasons"][0]["code"] == "advice_pending"
    assert advise().action == "start"
    assert [change["mode"] for change in actions_announced(client)] == ["cooling", "none", "cooling"]


def test_a_go_ahead_ends_with_the_limit_on_its_air(client, advise):
    measured = this_hour()
    assert advise().valid_until - datetime.now(UTC) == pytest.approx(2 * HOUR, abs=MINUTE)
    with time_machine.travel(measured + 2.5 * HOUR):
        assert advise().valid_until == measured + 3 * HOUR
    with time_machine.travel(measured + 3 * HOUR + MINUTE):
        advice = client.get("/warehouses/a/advice").json()
        assert (advice["mode"], advice["outdated"], advice["reasons"][0]["code"]) == ("none", False, "stale_air")
        assert actions_announced(client)[-1]["mode"] == "none"


def test_outdated_advice_without_a_go_ahead_keeps_no_windows_and_no_allowed_mode(depot, networks, api):
    then = this_hour() - 2.5 * HOUR
    store_house(depot, "a", *readings(then, grain_c=4, air_c=-9))
    assert any(mode.allowed for mode in update_advice(depot, networks, "a", then).details.advice.modes)
    advice = api().get("/warehouses/a/advice").json()
    assert (advice["outdated"], advice["fan_plan"], any(mode["allowed"] for mode in advice["modes"])) == (
        True,
        None,
        False,
    )


def test_the_present_window_and_the_go_ahead_end_where_a_fumigation_starts(client):
    start = this_hour() + 40 * MINUTE
    send(client, "log", {"kind": "fumigation", "start": start.isoformat()})
    advice = client.get("/warehouses/a/advice").json()
    (window,) = advice["fan_plan"]["windows"]
    assert [datetime.fromisoformat(time) for time in (window["end"], advice["valid_until"])] == [start, start]
    with time_machine.travel(start):
        assert client.get("/warehouses").json()["items"][0]["summary"]["action"] == "keep_closed"


def test_the_list_assesses_a_changed_warehouse_without_planning_its_fans(client, monkeypatch):
    send(client, *air(precipitation=2))
    in_full = client.get("/warehouses/a/advice").json()["summary"]
    monkeypatch.delattr("app.advice.assess.plan_fans")
    assert client.get("/warehouses").json()["items"][0]["summary"] == in_full
    assert in_full["mode"] == "none"


def test_a_gas_warning_that_joins_a_go_ahead_is_announced(client):
    send(client, "log", {"kind": "fumigation", "start": ago(9 * DAY), "end": ago(HOUR)})
    told = actions_announced(client)[-1]
    assert (told["mode"], told["gas_warning"]["code"]) == ("cooling", "gas_may_linger")


@pytest.fixture
def watch(depot, client):
    """The worker's repeated look, which returns the mode last announced. The first finds harmless news."""
    looks = {}

    def look():
        standing_advice.announce_withdrawals(depot, looks=looks)
        with depot.store.read() as connection:
            return last_action_change(connection, "a").detail.mode

    send(client, *air())
    assert look() == "cooling"
    return look


def test_the_watch_assesses_the_same_inputs_only_once(watch, monkeypatch):
    monkeypatch.delattr(standing_advice, "assess_inputs")
    assert watch() == "cooling"


def test_the_watch_sees_further_news(client, watch):
    send(client, *air(-MINUTE, precipitation=2))
    assert watch() == "none"


def test_the_watch_sees_a_planned_fumigation_begin(client, watch):
    start = this_hour() + 40 * MINUTE
    send(client, "log", {"kind": "fumigation", "start": start.isoformat()})
    assert watch() == "cooling"
    with time_machine.travel(start):
        assert watch() == "none"


def test_a_later_look_does_not_put_off_the_lapse(client, watch):
    given = datetime.now(UTC)
    with time_machine.travel(given + 1.5 * HOUR):
        send(client, *air())
        assert watch() == "cooling"
    with time_machine.travel(given + 2 * HOUR + MINUTE):
        assert watch() == "none"


def test_the_watch_sees_a_go_ahead_that_the_job_stored_from_older_inputs(depot, networks, client, watch, monkeypatch):
    load = hourly_advice.with_its_past

    def overtaken_by_rain(*inputs):
        send(client, *air(-MINUTE, precipitation=2))
        assert watch() == "none"
        return load(*inputs)

    monkeypatch.setattr(hourly_advice, "with_its_past", overtaken_by_rain)
    assert update_advice(depot, networks, "a", datetime.now(UTC)).summary.mode == "cooling"
    assert watch() == "none"
