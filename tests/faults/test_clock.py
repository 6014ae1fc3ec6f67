"""The clock steps, the zone changes to and from summer time, and scans are dated in the future."""

from datetime import UTC, datetime, timedelta

from tests.faults.rig import advice_of, healthy, problems, push_air
from tests.houses import DAY, HOUR, add_house
from tests.processes import new_key, running

# The moments at which Berlin's clocks go from 03:00 back to 02:00, and from 02:00 on to 03:00.
AUTUMN, SPRING = datetime(2024, 10, 27, 1, tzinfo=UTC), datetime(2025, 3, 30, 1, tzinfo=UTC)
MINUTE = timedelta(minutes=1)


def push_scan(service, moment, grain_c):
    scan = {"time": moment.isoformat(), "temperatures_c": [[[grain_c] * 4] * 4] * 4}
    return service.api.post("/warehouses/a/readings", json=[scan])


def test_advice_follows_the_clock_unless_that_is_behind_the_readings(depot, clock):
    def cross(change):
        advice_of(service, change - 10 * MINUTE)
        clock.let_pass(10 * MINUTE)
        return advice_of(service, change)

    add_house(depot, "a", AUTUMN - HOUR)
    clock.set(AUTUMN - 9 * MINUTE)
    with running(key=new_key(depot), GRANAIR_ZONE="Europe/Berlin") as service:
        before = cross(AUTUMN)
        assert before["mode"] == "cooling"
        hours = [item["time"][:13] for item in service.api.get("/warehouses/a/advice/history").json()["items"]]
        assert hours == ["2024-10-27T01", "2024-10-27T00"]  # both are 02:00 on the wall

        refused = push_scan(service, AUTUMN + 400 * DAY, 45)
        assert (refused.status_code, "future" in refused.json()["detail"]) == (422, True)
        push_scan(service, AUTUMN + 20 * HOUR, 45).raise_for_status()  # kept, but not used before its time
        assert service.run_job("forecast")["state"] == service.run_job("advise")["state"] == "done"
        advice = advice_of(service, AUTUMN)
        assert (advice["mode"], advice["summary"]["hottest_c"]) == ("cooling", before["summary"]["hottest_c"])
        assert all(block["mean"][0] < 24 for block in service.api.get("/warehouses/a/forecast").json()["blocks"])

        clock.set(SPRING - 9 * MINUTE)  # five months ahead, and so is a sensor that takes its time from here
        advice = cross(SPRING)
        assert (advice["mode"], advice["summary"]["forecast"]["state"]) == ("none", "stale")
        push_air(service, SPRING).raise_for_status()
        advice_of(service, SPRING, condition=lambda advice: advice["summary"]["last_air"].startswith("2025"))

        clock.set(AUTUMN + 22 * HOUR)  # put right
        push_air(service, AUTUMN + 22 * HOUR).raise_for_status()
        advice_of(service, AUTUMN + 22 * HOUR, condition=lambda advice: advice["summary"]["last_air"][8:10] == "27")
        assert service.api.get("/warehouses/a/forecast").json()["origin"] <= "2024-10-27"
        healthy(service)

        clock.set(AUTUMN - 10 * DAY - HOUR)  # that day's air would allow cooling
        service.logs("but the last advice used readings of 2024-10-28 00:00; set the clock")
        assert service.run_job("advise")["state"] == "failed"
        advice = service.api.get("/warehouses/a/advice").json()
        assert (advice["mode"], advice["outdated"]) == ("none", True)
        assert "job_overdue" in problems(service.api.get("/status").json())
