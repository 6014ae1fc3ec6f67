"""Conditioning ends before the layer at the air's inlet passes safe moisture."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from app.advice.advice import Advice
from app.advice.alerts.findings import AlertSettings
from app.advice.assess import Memory, assess
from app.advice.decision.wetting import wetting_of
from app.advice.fan_effects.following import follow_pile
from app.grain.log import FanRun, Handling, MoistureSample
from app.simulate.weather import Weather
from benchmarks.parts.advice_loop import WatchedHouse
from tests.advice.plan.test_choice import DRY_THEN_MOIST, dry_now
from tests.advice.scenes import DAY, HOUR, NOW, SETTINGS, air_of, codes, scene

GOALS = {"target_moisture_pct": 12.4, "target_temperature_c": 30}
FANS = {"tonnes": 1000, "fan_airflow_m3_h": 40_000, "fan_power_kw": 12}


def assessed(situation, previous=None, *, plans=True, has_twin=True):
    previous = previous and Advice.model_validate_json(previous.model_dump_json())  # as it is stored
    followed = follow_pile(situation, SETTINGS) if has_twin else None
    return assess(situation, Memory(advice=previous), SETTINGS, AlertSettings(), followed=followed, plans=plans)


def humid(hour, sample_pct=12.0, sampled_h=-1, log=(), **facts):
    now, log = NOW + hour * HOUR, [MoistureSample(time=NOW + sampled_h * HOUR, moisture_pct=sample_pct), *log]
    situation = scene(air_c=19, rh_pct=92, now=now, moisture_pct=None, log=log, depth_m=2.8, **GOALS | FANS | facts)
    return replace(situation, weather=air_of(now + 47 * HOUR, np.full(48, 19), 92, rain_mm=0))


def simulated():
    weather = Weather.from_readings(NOW, np.full(96, 21.0), np.full(96, 90.0), np.zeros(96))
    house = WatchedHouse("shanghai", weather, depth_m=2.8, moisture_pct=11.8, airflow_m3_h_t=25, temperature_c=22)
    house.facts = house.facts.model_copy(update=GOALS)
    return house


@cache
def until_stopped(has_twin=True, **facts):
    """Each hour's assessment, for a keeper who logs nothing."""
    hours = [assessed(humid(0, **facts), has_twin=has_twin)]
    while hours[-1].advice.mode == "conditioning" and len(hours) < 30:
        hours.append(assessed(humid(len(hours), **facts), hours[-1].advice, has_twin=has_twin))
    return hours


def test_the_simulated_inlet_stays_safe_under_unlogged_fans_and_a_new_sample_every_hour():
    house, advice = simulated(), None
    while house.hour < 48 and (advice is None or advice.mode == "conditioning"):
        house.scan()
        advice = assessed(house.situation(), advice).advice
        house.step(advice.mode == "conditioning")
    assert (advice.action, advice.reasons[0].code) == ("pause", "wet_inlet_layer")
    assert 12.2 < house.simulation.layer_moisture_pct().max() <= 12.5
    assert house.simulation.truth.moisture_pct[-1] < 12.2  # a sample would have asked for more


@pytest.mark.parametrize(
    ("doubt", "code"),
    [({}, "wet_inlet_layer"), ({"fan_airflow_m3_h": None}, "conditioned_blindly")],
)
def test_the_plan_ends_where_the_advice_does(doubt, code):
    *running, stopped = until_stopped(**doubt)
    assert (stopped.advice.action, stopped.advice.reasons[0].code) == ("pause", code)
    last_hours = [each.fan_plan.fan_hours for each in running[-3:]]
    assert last_hours == list(range(len(last_hours), 0, -1))
    assert (stopped.fan_plan.windows, codes(stopped.fan_plan.reasons)) == ([], [code])


def test_without_a_twin_half_a_point_of_room_gives_two_hours_and_a_new_sample_no_more():
    hours = until_stopped(has_twin=False)
    assert [each.advice.mode for each in hours] == ["conditioning", "conditioning", "none"]
    assert assessed(humid(48, sampled_h=47), hours[-1].advice, has_twin=False).advice.mode == "none"


def test_the_bar_outlasts_new_samples_and_a_failing_twin_but_not_the_lot():
    barred = until_stopped()[-1].advice
    later = humid(72, sample_pct=12.1, sampled_h=71)
    for has_twin in (True, False):
        advice = assessed(later, barred, has_twin=has_twin).advice
        assert (advice.action, advice.reasons[0].code) == ("keep_closed", "wet_inlet_layer")
    log = [
        Handling(kind=kind, start=NOW + days * DAY, end=NOW + days * DAY + 14 * HOUR)
        for days, kind in ((1, "unloading"), (2, "loading"))
    ]
    assert wetting_of(assessed(humid(72, sampled_h=71, log=log), barred).advice.modes).bar is None
    assert wetting_of(assessed(humid(72, sampled_h=71, log=log[1:]), barred).advice.modes).bar is not None


def test_a_run_that_is_logged_afterwards_counts_although_a_sample_followed():
    house = simulated()
    house.scan()
    for _ in range(6):
        house.simulation.advance(8, True)
        house.scan()
    situation = house.situation()
    sample = situation.log[0].model_copy(update={"time": situation.now})
    run = FanRun(start=situation.now - 48 * HOUR, end=situation.now, mode="conditioning")
    assert sample.moisture_pct < 12.3 < 12.5 < house.simulation.layer_moisture_pct()[-1]
    assert assessed(replace(situation, log=[run, sample])).summer.conditioning_bar.code == "wet_bottom_layer"


@pytest.mark.parametrize("has_twin", [True, False])
def test_readers_keep_to_the_job_and_may_only_withdraw(has_twin):
    def read(situation, job):
        return assessed(situation, job.advice, plans=False, has_twin=has_twin).advice

    *_, running, stopped = hours = until_stopped()
    for job in (running, stopped):
        advice = read(job.situation, job)
        assert (advice.action, advice.mode) == (job.advice.action, job.advice.mode)
    assert read(humid(len(hours) + 6, sample_pct=11, sampled_h=len(hours)), stopped).mode == "none"
    wetter = humid(len(hours) - 2, sample_pct=12.3, sampled_h=len(hours) - 2)
    assert read(wetter, running).reasons[0].code == "wet_inlet_layer"


def test_a_wish_for_conditioning_does_not_keep_cooling_from_waiting_for_better_hours():
    advice = assessed(replace(dry_now(target_moisture_pct=12.4), weather=DRY_THEN_MOIST)).advice
    assert (advice.modes[-1].needed, advice.mode, codes(advice.held)) == (True, "none", ["better_hours_ahead"])
