"""What-if through the command and the route, on a simulated house whose true future is known."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import sqlalchemy as sa
import time_machine

from app.grain.facts import WarehouseFacts
from app.grain.log import MoistureSample, Sealing
from app.service.intake.facts import change_facts
from app.store.tables import metadata
from tests.houses import add_house, this_hour
from tests.simulate.conditions import day
from tests.twin.houses import DESIGN, logged, simulated, true_layers_c, true_moisture_pct
from tests.twin.stored import set_up

REST_OF_THE_RUN = "--as-of", "2024-01-08T00:00", "--fans", "2024-01-08T00:00/2024-01-14T00:00"


@pytest.fixture
def house(depot, granair):
    with time_machine.travel(day(39)):
        set_up(depot, simulated(), day(39), logged())
    granair("export", "air", "--warehouse", "a", "--out", "air.csv")


def hours(start, count, **air):
    return [{"time": (start + hour * (day(1) - day(0)) / 24).isoformat(), **air} for hour in range(count)]


def span(start, end):
    return {"start": day(start).isoformat(), "end": day(end).isoformat()}


def codes(reasons):
    return [reason["code"] for reason in reasons]


def stored_rows(depot):
    with depot.store.read() as connection:
        return [connection.scalar(sa.select(sa.func.count()).select_from(each)) for each in metadata.sorted_tables]


def test_the_rest_of_a_run_comes_true_and_nothing_is_stored(house, depot, granair):
    before, truth = stored_rows(depot), simulated()
    asked = "what-if", "--warehouse", "a", *REST_OF_THE_RUN, "--weather", "air.csv", "--out", "out.csv"
    assert "Water lost" in granair(*asked)
    answer, table = json.loads(granair(*asked, "--json")), pl.read_csv("out.csv")
    assert (table.columns[:4], len(table)) == (["time", "layer", "temperature", "moisture"], 721 * 4)
    at_the_end = table.filter(time="2024-01-14 00:00:00", in_air=0)
    assert at_the_end["temperature"].to_list() == pytest.approx(true_layers_c(truth, 13)[-len(at_the_end) :], abs=0.8)
    before_pct, after_pct = (true_moisture_pct(truth, today) for today in (7, 13))
    assert answer["water_loss_t"] == pytest.approx(
        DESIGN.tonnes * (before_pct - after_pct) / (100 - after_pct), rel=0.25
    )
    assert answer["energy_kwh"] == pytest.approx(144 * DESIGN.fan_power_kw, abs=0.1)
    assert answer["cost"] == pytest.approx(0.7 * answer["energy_kwh"] + 2700 * answer["water_loss_t"], abs=15)
    assert stored_rows(depot) == before


def test_figures_whose_facts_are_lacking_are_null(depot, api):
    set_up(depot, simulated(), day(4), facts=WarehouseFacts(grain="wheat"))
    client, before = api("viewer"), stored_rows(depot)
    answer = client.post("/warehouses/a/what-if", json={"as_of": day(4).isoformat(), "fans": [span(4, 9)]}).json()
    assert [answer[name] for name in ("water_loss_t", "energy_kwh", "cost", "month")] == [None] * 4
    assert {"missing_tonnes", "missing_fan_power", "missing_sample"} <= set(codes(answer["missing"]))
    assert {"airflow_assumed", "weather_from_recent_air"} <= set(codes(answer["reasons"]))
    assert answer["cooling_band_c"][0] < answer["cooling_c"] < answer["cooling_band_c"][1]
    assert stored_rows(depot) == before


def test_without_hours_it_takes_the_plans_and_agrees_with_it(house, depot, api, advise):
    with time_machine.travel(day(4), tick=False):
        api().post("/weather", json=hours(day(4), 200, outside_temperature=6, outside_humidity=65)).raise_for_status()
        advise()
        plan = api().get("/warehouses/a/advice").json()["fan_plan"]
        answer = api().post("/warehouses/a/what-if", json={}).json()
    assert (answer["weather"], answer["fan_hours"], answer["energy_kwh"]) == (
        "forecast",
        plan["fan_hours"],
        plan["energy_kwh"],
    )
    # The plan tells how far the mean falls, and the what-if how much further than without fans.
    assert answer["cooling_c"] == pytest.approx(plan["cooling_c"], rel=0.25)
    assert plan["cooling_c"] > 5


def test_hours_that_the_rules_refuse_are_named(house, api):
    weather = hours(day(4), 24, outside_temperature=6, outside_humidity=65)
    weather += hours(day(5), 24, outside_temperature=6, outside_humidity=95)
    question = {"as_of": day(4).isoformat(), "fans": [span(4, 6), span(4.5, 5.5)], "weather": weather}
    answer = api().post("/warehouses/a/what-if", json=question).json()
    assert (answer["fan_hours"], len(answer["fans"])) == (48, 1)
    assert codes(answer["objections"]) == ["hours_not_allowed", "air_humidity", "hours_not_checked"]
    assert answer["objections"][0]["values"] == {"hours": 23, "time": "2024-01-06 00:00"}


def ask(api, fans, weather):
    return api().post("/warehouses/a/what-if", json={"as_of": day(4).isoformat(), "fans": fans, "weather": weather})


def test_air_that_is_only_guessed_does_not_pass_for_allowed(house, api):
    answer = ask(api, [span(4, 9)], hours(day(4), 48, outside_temperature=6, outside_humidity=65)).json()
    assert [(reason["code"], reason["values"]) for reason in answer["objections"]] == [
        ("hours_not_checked", {"hours": 73})
    ]
    assert "hours_without_air" in codes(answer["reasons"])


@pytest.mark.parametrize(
    ("first_day", "air_c", "rh_pct", "message"),
    [(4, 6, 0.95, "many humidities"), (4, 59, 60, "many temperatures"), (20, 6, 60, "for the fan hours")],
)
def test_weather_in_other_units_or_for_other_days_is_refused(house, api, first_day, air_c, rh_pct, message):
    response = ask(api, [span(4, 5)], hours(day(first_day), 48, outside_temperature=air_c, outside_humidity=rh_pct))
    assert (response.status_code, message in response.json()["detail"]) == (422, True)


def test_given_weather_may_turn_constant(house, api):
    weather = hours(day(4), 200, outside_temperature=12, outside_humidity=60)
    for hour in range(24):
        weather[hour]["outside_temperature"] = 25 + hour % 3
    assert ask(api, [span(6, 11)], weather).json()["cooling_c"] > 5


def test_wetting_is_objected_to_and_earns_nothing(house, api):
    answer = ask(api, [span(4, 9)], hours(day(4), 130, outside_temperature=30, outside_humidity=90)).json()
    assert (answer["water_loss_t"] < 0, answer["water_cost"], codes(answer["objections"])[-1]) == (
        True,
        0,
        "layer_ends_wet",
    )


def test_the_slow_fans_cool_less_for_less(house, depot, api):
    question = {"as_of": day(4).isoformat(), "fans": [span(4, 6)]}
    assert api().post("/warehouses/a/what-if", json=question | {"slow_fans": True}).status_code == 422
    change_facts(depot, "a", {"slow_fan_airflow_m3_h": DESIGN.fan_airflow_m3_h / 3, "slow_fan_power_kw": 1}, "Li")
    main, slow = (api().post("/warehouses/a/what-if", json=question | {"slow_fans": s}).json() for s in (False, True))
    assert (slow["cooling_c"] / main["cooling_c"], slow["energy_kwh"]) == (pytest.approx(1 / 3, abs=0.06), 48)


def test_a_start_needs_the_starting_gap(depot, api):
    add_house(depot, "a", day(4), grain_c=14, air_c=8)
    answer = ask(api, [span(4, 4.25)], hours(day(4), 30, outside_temperature=8, outside_humidity=60)).json()
    assert codes(answer["objections"]) == ["hours_not_allowed", "air_below_grain"]


def test_a_sample_too_old_for_the_rules_gives_no_water_figures(depot, api):
    set_up(depot, simulated(), day(4), [MoistureSample(time=day(-200), moisture_pct=12)])
    answer = ask(api, [span(4, 5)], None).json()
    assert (answer["water_loss_t"], answer["layers"][1]["moisture_pct"], answer["cost"]) == (None, None, None)


def test_a_sealed_house_says_so_first(depot, granair):
    set_up(depot, simulated(), day(7), [Sealing(kind="fumigation", start=day(6))])
    lines = granair("what-if", "--warehouse", "a", *REST_OF_THE_RUN).splitlines()
    assert ("GAS, KEEP PEOPLE AWAY" in lines[0], "keep it sealed" in lines[1]) == (True, True)


def test_during_a_run_the_month_starts_from_the_last_scan_and_not_from_the_forecasts_origin(depot, api, advise):
    set_up(depot, truth := simulated(((20, 30),)), day(23), logged((20, 23)))
    with time_machine.travel(day(21), tick=False):
        advise()
    question = {"as_of": day(23).isoformat(), "fans": [span(23, 24)]}
    month = api().post("/warehouses/a/what-if", json=question).json()["month"]
    assert month["without_fans"]["mean_c"][0] == pytest.approx(true_layers_c(truth, 23).mean(), abs=0.8)


def test_a_run_removes_trigger_events_and_the_storage_limits_date(depot, api, advise):
    add_house(depot, "a", now := this_hour(), grain_c=19.6, warming_c_per_day=0.3, air_c=5)
    change_facts(depot, "a", {"storage_class": "quasi_low", "tonnes": 3000, "fan_airflow_m3_h": 30_000}, "Li")
    advise()
    fans = [{"start": now.isoformat(), "end": (now + (day(6) - day(0))).isoformat()}]
    month = api().post("/warehouses/a/what-if", json={"fans": fans}).json()["month"]
    without, with_fans = month["without_fans"], month["with_fans"]
    assert (without["storage_limit_day"] is not None, with_fans["storage_limit_day"]) == (True, None)
    assert with_fans["mean_c"][10] < without["mean_c"][10] - 8
    served = api().get("/warehouses/a/events").json()["items"]
    assert [event["block"] for event in without["events"]] == [event["block"] for event in served]
    assert month["events_removed"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--fans", "tomorrow"), "is no START/END"),
        (("--fans", "2024-01-08/2024-01-09"), "are over by"),
        (("--as-of", "2024-01-08", "--fans", "2024-01-10/2024-01-09"), "must end after they start"),
        (("--as-of", "2024-01-08", "--fans", "2024-01-10/2025-01-09"), "120 days ahead"),
        (("--as-of", "2023-01-08"), "no usable scan"),
        (("--as-of", "2124-01-08"), "lies in the future"),
        (("--weather", "air.csv"), "no outside temperature for the time ahead"),
        ((), "no outside air from the last day"),
        ((*REST_OF_THE_RUN, "--out", "air.csv"), "may hold readings"),
    ],
)
def test_bad_questions_get_a_clear_error(house, granair, arguments, message):
    kept = Path("air.csv").read_bytes()
    assert message in granair("what-if", "--warehouse", "a", *arguments, fails=True)
    assert Path("air.csv").read_bytes() == kept


def test_the_band_holds_the_grain_although_the_last_scan_is_old(depot, api):
    truth = simulated(())
    set_up(depot, replace(truth, scans=truth.scans.between(None, day(5))), day(30))

    def bands_c(today):
        asked = {"as_of": day(today).isoformat(), "fans": [span(today + 1, today + 2)]}
        layers = api().post("/warehouses/a/what-if", json=asked).json()["layers"]
        return np.array([[layer[f"temperature_{edge}_c"][0] for layer in layers] for edge in ("low", "high")])

    fresh_c, (low_c, high_c), true_c = bands_c(5), bands_c(25), true_layers_c(truth, 25)
    assert ((low_c < true_c) & (true_c < high_c)).all()
    assert (high_c - low_c > 2 * np.ptp(fresh_c, axis=0)).all()
