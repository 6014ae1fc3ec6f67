import numpy as np
import pytest

from app.service.jobs.run_once import run_live, run_replay
from tests.houses import DAY, HOUR, NOON, add_house, readings, store_house, this_hour


def test_facts_are_patched_signed_and_checked(depot, store_kind, api):
    client = api("operator")
    assert client.patch("/warehouses/一号仓", json={}).status_code == 404
    client.put("/warehouses/一号仓", json={"grain": "wheat", "tonnes": 5000})
    client.patch("/warehouses/一号仓", json={"tonnes": None, "name": "<b>东</b>"})
    assert "tones" in client.patch("/warehouses/一号仓", json={"tones": 1, "grain": "corn"}).json()["detail"]
    recorded = client.get("/warehouses/一号仓").json()
    assert {name: value for name, value in recorded["facts"].items() if value} == {
        "grain": "wheat",
        "name": "<b>东</b>",
    }
    assert recorded["recorded_by"] == "key:operator"


def test_a_fan_run_is_logged_ended_and_judged_against_the_energy_limit(depot, store_kind, api):
    scans, air = readings(NOON)
    scans.temperatures_c[-10:] -= np.minimum(np.arange(1, 11), 5)[:, None, None, None]
    store_house(depot, "a", scans, air)
    client, run = api("operator"), {"kind": "fan_run", "start": (NOON - 10 * DAY + HOUR).isoformat(), "mode": "cooling"}
    client.patch("/warehouses/a", json={"tonnes": 1000, "fan_power_kw": 2, "duct": "cage"})
    started = client.post("/warehouses/a/log", json=run).json()
    assert client.post("/warehouses/a/log", json=run).json()["id"] == started["id"]

    run["end"] = (NOON - 5 * DAY + HOUR).isoformat()
    ended = client.put(f"/warehouses/a/log/{started['id']}", json=run).json()
    assert ended["result"]["drop_c"] == pytest.approx(5, abs=0.05)
    assert ended["result"]["kwh_per_tonne_c"] == pytest.approx(2 * 120 / 1000 / 5, rel=0.01)
    assert (ended["result"]["within_limit"], ended["corrects_id"]) == (False, started["id"])
    assert client.put(f"/warehouses/a/log/{started['id']}", json=run).status_code == 409

    client.delete(f"/warehouses/a/log/{ended['id']}")
    assert [client.get(f"/warehouses/a/log{query}").json()["total"] for query in ("", "?withdrawn=true")] == [0, 2]


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ({"kind": "fumigation", "start": "2025-01-02T00:00Z", "end": "2025-01-01T00:00Z"}, "before the start"),
        ({"kind": "fumigation", "start": "2025-01-02T00:00"}, "timezone"),
        ({"kind": "fumigation", "start": "0001-01-01T00:00+08:00"}, "year"),
        ({"kind": "moisture", "time": "2025-01-01T00:00Z", "moisture_pct": 0.13}, "moisture_pct"),
        ({"kind": "moisture", "time": "2150-01-01T00:00Z", "moisture_pct": 13}, "future"),
    ],
)
def test_a_wrong_log_entry_is_refused_with_its_cause(api, entry, named):
    api().put("/warehouses/a", json={})
    response = api().post("/warehouses/a/log", json=entry)
    assert (response.status_code, named in response.json()["detail"]) == (422, True)


def test_the_list_is_paged_and_most_urgent_first(depot, store_kind, networks, api):
    add_house(depot, "calm", this_hour(), grain_c=4, air_c=3)
    add_house(depot, "warm", this_hour())
    run_live(depot, networks, depot.warehouses(), this_hour())
    first = api("viewer").get("/warehouses?limit=1").json()
    assert (first["items"][0]["id"], first["total"], first["next_offset"]) == ("warm", 2, 1)
    assert "°C" in first["items"][0]["summary"]["why"]["text"]
    assert api("viewer").get("/warehouses?offset=1").json()["next_offset"] is None


def test_a_house_under_gas_is_listed_before_a_warmer_one_with_nothing_to_do(depot, networks, api):
    add_house(depot, "calm", this_hour(), grain_c=4, air_c=3)
    add_house(depot, "sealed", this_hour(), grain_c=3, air_c=3)
    sealing = {"kind": "fumigation", "start": (this_hour() - HOUR).isoformat()}
    api().post("/warehouses/sealed/log", json=sealing).raise_for_status()
    run_live(depot, networks, depot.warehouses(), this_hour())
    assert [row["id"] for row in api().get("/warehouses").json()["items"]] == ["sealed", "calm"]


def test_a_replayed_forecast_is_served_by_its_origin_only(depot, networks, api):
    add_house(depot, "a", NOON, grid=(7, 2, 3))
    run_replay(depot, networks, ["a"], "2025-02-20")
    assert api().get("/warehouses/a/forecast").status_code == 404
    forecast = api().get("/warehouses/a/forecast?origin=2025-02-20").json()
    assert (forecast["replay"], forecast["stale"], forecast["days"][0]) == (True, True, "2025-02-21")
    assert forecast["blocks"][1]["sensors"] == [[3, 5], [1, 2], [1, 3]]
    sensors_c = np.array(api().get("/warehouses/a/forecast/sensors?origin=2025-02-20").json()["temperatures"])
    assert sensors_c[:, 2:5].mean((1, 2, 3)) == pytest.approx(forecast["blocks"][1]["mean"], abs=0.002)
