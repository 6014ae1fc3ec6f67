"""The twin in the hourly job: what the advice says of a run, and what is remembered of it."""

from dataclasses import replace

import numpy as np
import pytest
import time_machine

from app.grain.facts import WarehouseFacts
from app.grain.log import FanRun, MoistureSample, Sealing
from app.service.intake.facts import change_facts
from app.service.jobs import hourly_advice
from app.service.jobs.hourly_advice import update_advice
from app.service.jobs.removal import forget_warehouse
from app.store.results.twins import load_twin_record
from tests.advice.scenes import codes
from tests.houses import readings, store_house
from tests.simulate.conditions import day
from tests.twin.houses import FACTS, SAMPLE, logged, simulated, true_moisture_pct
from tests.twin.stored import set_up


@pytest.fixture
def advised(depot, networks, api):
    def advice(today, truth, log=(), **options):
        with time_machine.travel(day(today), tick=False):
            set_up(depot, truth, day(today), log, **options)
            update_advice(depot, networks, "a", day(today))
            return api().get("/warehouses/a/advice").json()

    return advice


def said(advice):
    return {reason["code"]: reason["values"] for reason in advice["reasons"]}


def test_during_a_run_the_advice_tells_the_front_and_the_hours_left(store_kind, advised):
    advice = advised(7, simulated(), [SAMPLE, FanRun(start=day(5), mode="cooling")])
    front, run = said(advice)["front"], advice["run"]
    assert 10 < front["share_pct"] < 60
    assert front["low_h"] < front["hours"] == run["hours_left"]["value"] < front["high_h"]
    assert (run["fan_hours"], run["unlogged_entry"], advice["pile"]["direction"]) == (48, None, "up")
    core_c = advice["pile"]["core"]["temperature_c"]
    assert core_c[-1] < core_c[0] - 5


def test_the_entry_offered_for_unlogged_fans_can_be_posted_as_it_is(advised, api):
    advice = advised(8, simulated())
    assert "unlogged_fans" in said(advice)
    with time_machine.travel(day(8), tick=False):
        api().post("/warehouses/a/log", json=advice["run"]["unlogged_entry"]).raise_for_status()
        advice = api().get("/warehouses/a/advice").json()
    assert (advice["run"]["unlogged_entry"], advice["run"]["fan_hours"]) == (None, 72)


@pytest.mark.parametrize(("runs", "told_to_stop"), [(((5, 13),), True), ((), False)])
def test_unlogged_fans_in_the_rain_are_to_be_stopped(advised, runs, told_to_stop):
    truth = simulated(runs)
    advice = advised(8, replace(truth, air=replace(truth.air, precipitation_mm=np.ones(len(truth.air)))))
    assert (advice["mode"], "stop_fans" in said(advice)) == ("none", told_to_stop)


@pytest.mark.parametrize(("mode", "alerts"), [("cooling", ["no_front"]), ("heat_dissipation", [])])
def test_logged_fans_that_move_nothing_raise_an_alert(advised, mode, alerts):
    advice = advised(8, simulated(()), [FanRun(start=day(5), mode=mode)])
    assert [alert["finding"]["kind"] for alert in advice["alerts"] if alert["finding"]["key"] == "no_front"] == alerts
    assert "front" not in said(advice)


def test_that_alert_sends_nobody_to_a_house_under_gas(advised):
    advice = advised(8, simulated(()), [FanRun(start=day(5)), Sealing(kind="fumigation", start=day(7))])
    assert advice["run"]["no_front_since"]
    assert "no_front" not in [alert["finding"]["kind"] for alert in advice["alerts"]]


def with_a_warm_point(truth):
    values_c = truth.scans.temperatures_c.copy()
    values_c[:, 1, 2, 2] = 24 + 0.1 * (np.arange(len(values_c)) % 3)
    return replace(truth, scans=replace(truth.scans, temperatures_c=values_c))


def test_a_point_that_lags_is_named_for_local_ventilation(advised):
    advice = advised(13, with_a_warm_point(simulated()), logged())
    assert [said(advice)["point_lags"][name] for name in ("row", "column", "layer")] == [2, 3, 3]
    assert "ventilate_locally" in [remedy["code"] for remedy in advice["remedies"]]


def test_nobody_is_sent_to_a_lagging_point_under_gas(advised):
    advice = advised(14, with_a_warm_point(simulated()), [*logged(), Sealing(kind="fumigation", start=day(13.5))])
    assert (len(advice["run"]["lagging"]), advice["remedies"], "point_lags" in said(advice)) == (1, [], False)


def test_the_rules_go_by_the_sample_although_the_estimate_is_drier(advised):
    wet = MoistureSample(time=day(1), moisture_pct=12.6)
    advice = advised(11, simulated(), [wet, FanRun(start=day(5))])
    assert advice["pile"]["estimated_moisture_pct"] < 12.5
    drying = next(verdict for verdict in advice["modes"] if verdict["mode"] == "dehumidification")
    assert (drying["needed"], drying["need"]["values"]["moisture_pct"]) == (True, 12.6)


def test_a_sample_after_a_run_scores_the_estimate_until_it_is_withdrawn(depot, networks, store_kind, advised, api):
    truth = simulated()
    sampled = MoistureSample(time=day(18), moisture_pct=round(true_moisture_pct(truth, 18), 2))
    advice = advised(19, truth, [*logged(), sampled, MoistureSample(time=day(18.5), moisture_pct=11)])
    assert advice["pile"]["estimated_moisture_pct"] == 11
    score = api().get("/warehouses/a/accuracy").json()["moisture"]
    assert (score["samples"], score["rmse"] < score["persistence_rmse"] / 3) == (1, True)
    record = next(r for r in api().get("/warehouses/a/log").json()["items"] if r["entry"].get("moisture_pct") == 12)
    with time_machine.travel(day(19.1)):
        api().delete(f"/warehouses/a/log/{record['id']}").raise_for_status()
        update_advice(depot, networks, "a", day(19.2))
    assert api().get("/warehouses/a/accuracy").json()["moisture"] is None


def test_last_winters_run_is_learned_from_imported_history_and_again_when_the_facts_change(depot, networks):
    truth = simulated()
    set_up(depot, truth, day(39), facts=WarehouseFacts(grain="wheat"))
    store_house(depot, "a", *readings(day(200), days=160, grain_c=8, grid=(4, 5, 4)))
    for facts in ({}, {"tonnes": 900}):
        change_facts(depot, "a", facts, "Li")
        pile = update_advice(depot, networks, "a", day(200)).details.advice.pile
        with depot.store.read() as connection:
            assert load_twin_record(connection, "a").learned.runs[0].start == day(5)
        assert pile.airflow_known_from == "runs"


def test_advice_is_given_although_the_twin_fails(depot, networks, monkeypatch):
    def fail(*_):
        raise np.linalg.LinAlgError

    monkeypatch.setattr("app.advice.fan_effects.following.follow", fail)
    set_up(depot, simulated(), day(4))
    report = update_advice(depot, networks, "a", day(4)).details
    assert (report.advice.action, report.advice.pile, report.fan_plan.cooling_c) == ("start", None, None)
    assert "above_target" in codes(report.advice.reasons)


@pytest.mark.parametrize("layer", [2, 3])
def test_a_layer_whose_sensors_never_answer_is_not_taken_for_cold_grain(depot, networks, layer):
    scans, air = readings(day(40))
    scans.temperatures_c[..., layer] = np.nan
    store_house(depot, "a", scans, air)
    pile = update_advice(depot, networks, "a", day(40)).details.advice.pile
    assert pile.edges.temperature_c == pytest.approx([22] * 4, abs=0.5)


def test_a_run_of_the_slow_fans_teaches_the_main_fans_airflow_and_counts_its_own_hours(depot, advised):
    def told(facts, **entry):
        advice = advised(7, simulated(), [SAMPLE, FanRun(start=day(5), **entry)], facts=facts)
        forget_warehouse(depot, "a", entirely=True)
        return advice["pile"]["airflow_m3_h_t"]["value"], advice["run"]["hours_left"]["value"]

    airflow_m3_h = FACTS.fan_airflow_m3_h
    two_sets = FACTS.model_copy(update={"fan_airflow_m3_h": 3 * airflow_m3_h, "slow_fan_airflow_m3_h": airflow_m3_h})
    (airflow, hours_left), (main_airflow, slow_hours_left) = told(FACTS), told(two_sets, slow_fans=True)
    assert (main_airflow, slow_hours_left) == pytest.approx((3 * airflow, hours_left), rel=0.2)


@pytest.mark.parametrize("late", [False, True])
def test_old_scans_that_are_corrected_or_come_late_reach_the_warm_days(depot, networks, store_kind, monkeypatch, late):
    def warm_days(today):
        return update_advice(depot, networks, "a", day(today)).details.advice.storage_life.whole.warm_days

    scans, air = readings(day(202), days=202, grain_c=20, grid=(3, 3, 3))
    heat_c = np.interp(np.arange(202), [10, 30, 50], [0, 5.7, 0]).astype("f4")[:, None, None, None]
    true_scans = replace(scans, temperatures_c=scans.temperatures_c + heat_c)
    store_house(depot, "a", scans.select((heat_c.ravel() == 0) | (not late)).between(None, day(200)), air)
    before = warm_days(200)
    store_house(depot, "a", true_scans.select(slice(10, 50)), air)
    assert warm_days(200) - before == pytest.approx((2 ** (heat_c / 5.7) - 1).sum(), rel=0.1)

    monkeypatch.setattr("app.service.twin_learning.first_scan_time", None)  # new scans must not make it read back
    for today in (201, 202):
        store_house(depot, "a", scans.between(day(today), day(today)), air)
        assert warm_days(today) > before + 15


def test_an_old_scan_that_arrives_during_the_hourly_run_is_not_missed(depot, networks, monkeypatch):
    scans, air = readings(day(100), days=100, grid=(3, 3, 3))
    store_house(depot, "a", scans.select(slice(20, None)), air)
    assess_inputs = hourly_advice.assess_inputs

    def assess_during_an_import(*inputs):
        store_house(depot, "a", scans, air)
        return assess_inputs(*inputs)

    monkeypatch.setattr(hourly_advice, "assess_inputs", assess_during_an_import)
    first, second = (update_advice(depot, networks, "a", day(100)).details.advice.storage_life for _ in range(2))
    assert (first.since - second.since).days == 20
