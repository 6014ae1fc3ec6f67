from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.advice.reasons import Reason
from app.advice.settings import AdviceSettings
from app.advice.situation import DepotNews
from app.grain.daily import daily_history
from app.grain.log import EQUIPMENT, EquipmentRun, FanRun, Handling, Sealing
from tests.advice.scenes import DAY, HOUR, NOW, ZONE, air_of, codes
from tests.advice.summer.seasons import (
    CHILLER,
    CONDITIONERS,
    JULY,
    RECIRCULATION,
    advised,
    assessed,
    deeds,
    house,
    with_last_air,
)

ALL = RECIRCULATION | CONDITIONERS | CHILLER
WARM = (27, 25, 24, 24)


def run_of(kind, setpoint_c=None, now=JULY):
    return EquipmentRun(kind=kind, start=now - 5 * DAY, setpoint_c=setpoint_c)


def test_a_house_without_equipment_is_told_what_its_cold_core_could_do():
    advice = advised(house(c_per_day=0.1))
    assert (advice.action, advice.equipment) == ("keep_closed", [])
    assert codes(advice.remedies)[:2] == ["recirculate", "core_lasts"]
    assert "chill" not in codes(advice.remedies)


def test_recirculation_starts_under_a_hot_headspace_and_shows_its_budget():
    advice = advised(house(c_per_day=0.1, **RECIRCULATION))
    [recirculation] = advice.equipment
    assert (recirculation.action, recirculation.setpoint_c, advice.mode) == ("start", 26, "none")
    assert recirculation.valid_until == JULY + 2 * HOUR
    # Three of four layers are below 22 °C, by 30 °C in all, and each gains 0.1 °C a day.
    assert advice.cold_core.stock_c == pytest.approx(7.5, abs=0.05)
    assert 85 <= advice.cold_core.days_left <= 100
    assert "recirculate" not in codes(advice.remedies)


def test_a_small_core_is_spent_more_slowly_and_a_spent_one_not_at_all():
    thrifty = advised(house((24, 23, 20.5, 22), now=JULY - 40 * DAY, subtropical=True, c_per_day=0.1, **RECIRCULATION))
    assert thrifty.equipment[0].setpoint_c > 26
    assert codes(thrifty.equipment[0].reasons)[1:] == ["core_must_last", "core_runs_out"]
    spent = advised(house(WARM, inside_c=33, log=[run_of("recirculation")], **RECIRCULATION))
    assert (deeds(spent), codes(spent.equipment[0].reasons)) == ({"recirculation": ("stop", None)}, ["no_cold_core"])


def test_the_setpoint_falls_as_the_top_nears_its_limit():
    def setpoint_c(top_c):
        situation = house(
            (top_c, 16, 14, 14), inside_c=25, c_per_day=0.1, log=[run_of("air_conditioning", 25)], **CONDITIONERS
        )
        return advised(situation).equipment[0]

    easy, hard = setpoint_c(20), setpoint_c(24)
    assert (easy.action, easy.setpoint_c, hard.setpoint_c) == ("keep_running", 26, 23)
    assert hard.reasons[0].text == "Change the setpoint from 25 to 23 °C."


def test_no_setpoint_is_so_low_that_moisture_condenses_on_top():
    [conditioners] = advised(house((29, 29, 28, 28), moisture_pct=12.5, storage_class="low", **CONDITIONERS)).equipment
    assert (conditioners.setpoint_c, conditioners.reasons[-1].code) == (24, "lower_would_condense")


def test_nothing_runs_in_winter():
    advice = advised(house((4, 4, 4, 4), 0, 2, now=NOW, log=[run_of("air_conditioning", now=NOW)], **ALL))
    assert deeds(advice) == {
        "chilling": ("keep_off", None),
        "recirculation": ("keep_off", None),
        "air_conditioning": ("stop", None),
    }


def test_a_chiller_is_for_grain_past_its_limit_and_runs_until_it_is_well_below():
    [chiller] = advised(house(WARM, 29, chilling_power_kw=30, **CHILLER)).equipment
    assert (chiller.action, chiller.setpoint_c) == ("start", 15)
    assert chiller.reasons[1].text == "That takes about 400 hours and 12000 kWh."
    logged = [run_of("chilling")]
    assert deeds(advised(house((21, 19, 16, 16), log=logged, **CHILLER)))["chilling"][0] == "keep_running"
    assert deeds(advised(house((19, 17, 16, 15), log=logged, **CHILLER)))["chilling"][0] == "stop"
    assert deeds(advised(house((21, 19, 16, 16), **CHILLER)))["chilling"][0] == "keep_off"


def test_a_chiller_waits_for_cold_air_that_is_near():
    autumn = {"layers_c": (23, 23, 23, 23), "air_c": 18, "inside_c": 21, "now": JULY + 85 * DAY}
    assert codes(advised(house(**autumn, **CHILLER)).equipment[0].reasons) == ["cold_air_expected"]
    assert "cold_air_expected" in codes(advised(house(**autumn)).remedies)


@pytest.mark.parametrize("grain_c", [15.7, 16.9])
def test_no_chiller_is_recommended_for_cool_grain(grain_c):
    advice = advised(house((grain_c,) * 4, 14, 15, now=NOW))
    assert "air_cannot_cool" in codes(advice.reasons)
    assert {"chill", "seal"}.isdisjoint(codes(advice.remedies))


def test_a_cooled_headspace_is_recognised_without_a_log_and_gets_a_higher_setpoint():
    assessment = assessed(
        house((26, 28, 28, 27), 22.9, 19.8, now=NOW, subtropical=True, grain="paddy", moisture_pct=13.5)
    )
    advice = assessment.advice
    assert (advice.mode, advice.reasons[0].code, assessment.fan_plan.windows) == ("none", "headspace_is_cooled", [])
    assert advice.remedies[0].code == "raise_setpoint"
    assert advice.remedies[0].values["setpoint_c"] > 19.8


def test_fans_take_over_from_air_conditioners_only_once_those_are_off():
    def cold_snap(**others):
        situation = house((26, 27, 27, 27), 23, 20, now=NOW, subtropical=True, **CONDITIONERS, **others)
        return advised(with_last_air(situation, 15))

    logged = cold_snap(log=[run_of("air_conditioning", now=NOW)])
    assert (logged.action, logged.mode, logged.reasons[0].code) == ("wait", "none", "end_air_conditioning_first")
    assert deeds(logged) == {"air_conditioning": ("stop", None)}
    unlogged = cold_snap()
    assert (unlogged.mode, unlogged.unchecked[0].code) == ("cooling", "switch_equipment_off")
    assert deeds(unlogged) == {"air_conditioning": ("stop", None)}


def test_equipment_comes_before_airing_the_headspace():
    night = {"layers_c": (26, 16, 14, 14), "air_c": 24, "inside_c": 30, "rh_pct": 45}
    assert advised(house(**night)).mode == "heat_dissipation"
    advice = advised(house(**night, **CONDITIONERS))
    assert (advice.mode, advice.equipment[0].action) == ("none", "start")
    without_fans = advised(house(**night, headspace_fan_m3_h=0))
    assert without_fans.mode == "none"
    assert [each.mode for each in without_fans.modes if not each.usable] == [
        "dehumidification",
        "heat_dissipation",
        "conditioning",
    ]


@pytest.mark.parametrize(
    ("cause", "code"),
    [
        (Sealing(kind="fumigation", start=JULY - DAY), "fumigation"),
        (Handling(kind="unloading", start=JULY - DAY), "unloading"),
        (FanRun(start=JULY - HOUR), "fans_take_over"),
    ],
)
def test_gas_and_an_open_house_stop_everything(cause, code):
    advice = advised(house(log=[*(run_of(kind, 22) for kind in EQUIPMENT), cause], **ALL))
    assert {(each.action, each.reasons[0].code) for each in advice.equipment} == {("stop", code)}


def test_the_depots_rule_may_let_a_closed_house_be_cooled_under_gas_but_never_chilled():
    situation = house(WARM, 29, log=[Sealing(kind="fumigation", start=JULY - DAY)], **CONDITIONERS, **CHILLER)
    chiller, conditioners = advised(situation, settings=AdviceSettings(equipment_under_gas=True)).equipment
    assert (chiller.action, conditioners.action, conditioners.reasons[0].code) == ("keep_off", "start", "fumigation")


def test_doubt_starts_nothing_but_leaves_logged_air_conditioners_as_they_are():
    assert {each.action for each in advised(house(scan_age=8 * DAY, **ALL)).equipment} == {"keep_off"}
    logged = [run_of("recirculation", 25), run_of("air_conditioning", 23)]
    advice = advised(house(scan_age=8 * DAY, log=logged, **RECIRCULATION, **CONDITIONERS))
    assert deeds(advice) == {"recirculation": ("stop", None), "air_conditioning": ("keep_running", 23)}


def test_only_the_hourly_job_starts_anything():
    situation = house(**RECIRCULATION)
    assert deeds(advised(situation, plans=False)) == {"recirculation": ("keep_off", None)}
    given = advised(situation)
    assert deeds(advised(situation, given, plans=False)) == deeds(given)
    outdated = advised(situation, given, plans=False, unconfirmed=[Reason.of("advice_outdated", age_h=3.0)])
    assert not outdated.equipment[0].runs


def test_winter_lays_in_the_cold_that_the_summer_will_need():
    def target_c(**facts):
        situation = replace(house((9, 9, 9, 9), 4, 6, now=NOW, **facts), climate_region="temperate_dry")
        return assessed(situation).situation.facts.target_temperature_c

    assert target_c() is None
    assert target_c(storage_class="low", **RECIRCULATION) < 5
    assert target_c(storage_class="quasi_low", depth_m=12, tonnes=8000, **RECIRCULATION) == 5
    assert target_c(storage_class="low", target_temperature_c=7, **RECIRCULATION) == 7


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    layers_c=st.lists(st.integers(5, 34), min_size=1, max_size=4),
    air_c=st.integers(0, 35),
    inside_c=st.integers(10, 38) | st.just(float("nan")),
    logged=st.sets(st.sampled_from(EQUIPMENT)),
    power=st.none() | st.just(()) | st.just(("recirculation",)),
    month=st.integers(0, 11),
)
def test_fans_and_equipment_never_run_together(layers_c, air_c, inside_c, logged, power, month):
    now = JULY + 30 * month * DAY
    situation = house(tuple(layers_c), air_c, inside_c, now=now, log=[run_of(kind, now=now) for kind in logged], **ALL)
    advice = advised(replace(situation, news=DepotNews(allotted_equipment=power)))
    running = {each.kind for each in advice.equipment if each.runs}
    assert advice.mode == "none" or not (running or logged)
    assert running == {"chilling"} or "chilling" not in running
    assert power is None or running <= set(power)
    assert all(each.reasons and not each.reasons[0].text.startswith(each.reasons[0].code) for each in advice.equipment)


def test_grain_that_is_hot_throughout_has_no_core():
    advice = advised(house((30, 29, 28, 28), inside_c=34, **RECIRCULATION))
    assert (advice.cold_core, codes(advice.equipment[0].reasons)) == (None, ["no_cold_core"])


def test_a_mild_night_does_not_hide_a_cooled_headspace():
    situation = with_last_air(house((26, 28, 28, 27), 22.9, 19.8, now=NOW, subtropical=True), 20.2, hours=48)
    assert advised(situation).reasons[0].code == "headspace_is_cooled"


def test_a_headspace_that_lags_behind_a_warm_spell_is_not_taken_for_cooled():
    def is_cooled(insides_c):
        air = air_of(NOW, np.repeat([13, 13, 16, 20, 21, 23.5], 24), 50, np.repeat(insides_c, 24), 0)
        situation = house((23, 24, 24, 24), now=NOW, subtropical=True)
        situation = replace(situation, air=air, history=daily_history(situation.scans, air, ZONE))
        return "headspace_is_cooled" in codes(advised(situation).reasons)

    assert not is_cooled([16.5, 15.6, 16.1, 16.6, 17.5, 18.4])
    assert is_cooled([18.4] * 6)


def test_logged_headspace_fans_and_the_equipment_are_told_the_same():
    airing = {"air_c": 24, "rh_pct": 45, "log": [FanRun(start=JULY - HOUR, mode="heat_dissipation")]}
    advice = advised(house((26, 16, 14, 14), **airing, **CONDITIONERS))
    assert (advice.action, advice.mode, advice.equipment[0].reasons[0].code) == ("pause", "none", "headspace_fans_run")


def test_a_chiller_does_not_open_the_house_in_rain_or_in_doubt():
    situation = house(WARM, 29, **CHILLER)
    raining = replace(situation, air=replace(situation.air, precipitation_mm=situation.air.precipitation_mm + 2))
    unmeasured = replace(situation, air=situation.air.select(slice(48)))
    assert codes(advised(raining).equipment[0].reasons) == ["precipitation"]
    assert codes(advised(unmeasured).equipment[0].reasons) == ["stale_air"]


def test_air_that_the_fans_may_not_use_does_not_keep_the_chiller_off():
    assert deeds(advised(house((28,) * 4, 20, 25, rh_pct=97, subtropical=True, **CHILLER)))["chilling"][0] == "start"


def test_a_reader_never_undoes_a_stop():
    chilling, gas = run_of("chilling"), Sealing(kind="fumigation", start=JULY - DAY)
    given = advised(house(WARM, 29, log=[chilling, gas], **CHILLER))
    unsealed = house(WARM, 29, log=[chilling, gas.model_copy(update={"end": JULY})], **CHILLER)
    assert deeds(advised(unsealed, given, plans=False)) == {"chilling": ("stop", None)}
    winter = house((4, 4, 4, 4), 0, 2, now=NOW, log=[run_of("air_conditioning", 22, NOW)], **CONDITIONERS)
    outdated = advised(winter, advised(winter), plans=False, unconfirmed=[Reason.of("advice_outdated", age_h=3.0)])
    assert deeds(outdated) == {"air_conditioning": ("stop", None)}


def test_the_second_choice_of_fans_keeps_to_the_depots_cap():
    situation = house((24, 22, 22, 22), 12, 30, now=JULY + 80 * DAY, headspace_fan_power_kw=2)
    capped = replace(situation, news=DepotNews(allotted_hours=(), allotted_equipment=()))
    advice = advised(capped, classify=lambda _: {"heat_dissipation": 0.6, "cooling": 0.4})
    assert (advice.mode, advice.reasons[0].code) == ("none", "depot_busy")
