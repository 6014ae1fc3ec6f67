from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from app.advice.demand.index import Demand
from app.advice.reasons import Reason, describe
from app.advice.situation import DepotNews
from app.grain.daily import daily_history
from app.grain.field_forecast import FieldForecast
from app.grain.log import FanRun, Handling, MoistureSample, Sealing
from app.grain.readings import AirReadings
from tests.advice.scenes import DAY, HOUR, NOW, ZONE, advice_for, air_of, codes, scans_of, scene

COOLING_RUN = FanRun(start=NOW - 5 * HOUR, mode="cooling")
HOT_SPOT = Reason.of("hot_spot", row=1, column=2, layer=2, temperature_c=31.0)


def hourly(airs, **given):
    """The advice of consecutive hours, each remembering the one before."""
    series = [None]
    for hour, air in enumerate(airs):
        air_c, rh_pct = air if isinstance(air, tuple) else (air, 50)
        series.append(advice_for(scene(air_c=air_c, rh_pct=rh_pct, now=NOW + hour * HOUR, **given), series[-1]))
    return series[1:]


def actions(series):
    return " ".join(advice.action for advice in series)


def test_cold_air_starts_cooling_and_says_what_it_could_not_check():
    advice = advice_for(scene(air_c=12))
    assert (advice.action, advice.mode) == ("start", "cooling")
    assert codes(advice.unchecked) == ["unchecked_rain", "unchecked_fumigation"]
    assert codes(advice_for(scene(rain_mm=0)).unchecked) == ["unchecked_fumigation"]
    again = advice_for(scene(air_c=12), advice)
    assert (again.action, again.reasons) == (advice.action, advice.reasons)


def test_waiting_quotes_the_gap():
    advice = advice_for(scene(air_c=13.2))
    assert (advice.action, advice.mode) == ("wait", "none")
    assert describe(advice.reasons[0]) == "The air is 6.8 °C below the grain; 8 needed to start."
    assert advice.modes[0].margin == -1.2


def test_hot_grain_in_summer_gets_remedies_though_no_demand_triggers():
    advice = advice_for(scene((30, 28, 23), air_c=31, storage_class="quasi_low"))
    assert (advice.action, advice.reasons[0].code) == ("keep_closed", "air_cannot_cool")
    assert {"mean_over_limit", "point_over_limit"} <= set(codes(advice.reasons))
    assert codes(advice.remedies) == ["air_condition", "chill", "seal", "sample"]
    assert [(block.block, block.priority) for block in advice.blocks] == [((1, 2, 1), "high"), ((1, 1, 1), "high")]


def test_cold_grain_needs_nothing():
    advice = advice_for(scene((3, 3, 3), air_c=-10))
    assert (advice.action, codes(advice.reasons), advice.blocks) == ("keep_closed", ["nothing_needed"], [])
    assert advice.modes[0].allowed


@pytest.mark.parametrize(("air_c", "rh_pct", "code"), [(11, 30, "air_against_coldest"), (9, 84, "wetting_coldest")])
def test_air_that_suits_the_mean_must_spare_the_core(air_c, rh_pct, code):
    advice = advice_for(scene((28, 22, 10), air_c, rh_pct))
    assert (advice.mode, codes(advice.modes[0].reasons)) == ("none", [code])


def test_unknown_moisture_is_named_and_brings_the_humidity_test():
    damp = {"layers_c": (20, 20, 20), "air_c": 15.5, "rh_pct": 84, "log": [COOLING_RUN]}
    assert advice_for(scene(**damp)).action == "keep_running"
    advice = advice_for(scene(**damp, moisture_pct=None, grain=None))
    assert (advice.action, advice.reasons[0].code) == ("pause", "wetting_grain")
    assert {"missing_grain", "missing_moisture"} <= set(codes(advice.missing))


@pytest.mark.parametrize(
    "log",
    [
        [MoistureSample(time=NOW - 121 * DAY, moisture_pct=15)],
        [
            MoistureSample(time=NOW - 9 * DAY, moisture_pct=15),
            Handling(kind="loading", start=NOW - 8 * DAY, end=NOW - 7 * DAY),
        ],
    ],
)
def test_samples_of_old_or_other_grain_do_not_count(log):
    assert "missing_moisture" in codes(advice_for(scene(moisture_pct=None, log=log)).missing)


def test_wet_grain_is_dried_if_shallow_and_else_goes_to_a_dryer():
    wet = {"air_c": 20, "rh_pct": 40, "moisture_pct": 14.5}
    assert advice_for(scene(**wet, depth_m=3)).mode == "dehumidification"
    for depth_m in (6, None):
        advice = advice_for(scene(**wet, depth_m=depth_m))
        assert (advice.mode, advice.remedies[0].code) == ("none", "use_dryer")


def test_conditioning_needs_a_goal_and_a_fresh_sample_and_ends_at_safe_moisture():
    humid = {"air_c": 19, "rh_pct": 90, "depth_m": 2, "target_moisture_pct": 14}
    assert advice_for(scene(**humid, moisture_pct=11)).mode == "conditioning"
    assert advice_for(scene(**humid, moisture_pct=12.5)).mode == "none"
    old = MoistureSample(time=NOW - 8 * DAY, moisture_pct=11)
    assert advice_for(scene(**humid, moisture_pct=None, log=[old])).reasons[0].code == "old_sample"


def test_cold_headspace_over_warm_grain_and_hot_headspace():
    assert advice_for(scene(air_c=14, inside_c=12)).mode == "anti_condensation"
    advice = advice_for(scene((28, 27, 27), air_c=26, inside_c=33))
    assert (advice.mode, advice.reasons[1].code) == ("heat_dissipation", "headspace_fans_only")


@pytest.mark.parametrize(
    ("given", "action", "code"),
    [
        ({"rain_mm": 0.2}, "wait", "precipitation"),
        ({"rh_pct": 86}, "wait", "air_humidity"),
        ({"air_age": 3.1 * HOUR}, "wait", "stale_air"),
        ({"scan_age": 7.1 * DAY}, "wait", "stale_grain"),
        ({"air_c": np.nan}, "wait", "no_air_readings"),
        ({"log": [Sealing(kind="fumigation", start=NOW - DAY)]}, "keep_closed", "fumigation"),
        ({"log": [Sealing(kind="controlled_atmosphere", start=NOW)]}, "keep_closed", "controlled_atmosphere"),
        ({"log": [Handling(kind="unloading", start=NOW - DAY)]}, "wait", "unloading"),
        (
            {"scan_age": DAY, "log": [Handling(kind="loading", start=NOW - 2 * DAY, end=NOW)]},
            "wait",
            "scan_predates_handling",
        ),
    ],
)
def test_guards_forbid_a_start_and_pause_a_run(given, action, code):
    advice = advice_for(scene(**given))
    assert (advice.action, advice.mode, advice.reasons[0].code) == (action, "none", code)
    advice = advice_for(scene(**given | {"log": [*given.get("log", []), COOLING_RUN]}))
    assert (advice.action, advice.mode, advice.reasons[0].code) == ("pause", "none", code)


def test_no_readings_at_all():
    situation = scene()
    advice = advice_for(
        replace(situation, scans=situation.scans.select(slice(0)), history=None, air=AirReadings.empty())
    )
    assert (advice.action, codes(advice.reasons)) == ("wait", ["no_grain_readings", "no_air_readings"])


def test_an_empty_house_gets_no_advice():
    daily_c = 25 + np.random.default_rng(0).normal(0, 2, 30)
    scans = scans_of(
        [NOW - days * DAY for days in range(29, -1, -1)], daily_c[:, None, None, None] + np.zeros((3, 4, 3))
    )
    air = air_of(NOW + 9 * HOUR, daily_c.repeat(24), inside_c=daily_c.repeat(24)).between(None, NOW)
    advice = advice_for(replace(scene(), scans=scans, air=air, history=daily_history(scans, air, ZONE)))
    assert (advice.action, codes(advice.reasons), advice.blocks) == ("no_advice", ["empty_house"], [])


def test_a_hot_spot_is_inspected_but_never_under_gas():
    advice = advice_for(scene(), urgent=[HOT_SPOT])
    assert (advice.action, advice.mode) == ("inspect", "cooling")
    assert codes(advice.reasons)[:3] == ["hot_spot", "sample_there", "inspect_first"]
    advice = advice_for(scene(log=[Sealing(kind="fumigation", start=NOW)]), urgent=[HOT_SPOT])
    assert (advice.action, codes(advice.reasons)[:2], advice.remedies) == (
        "keep_closed",
        ["fumigation", "hot_spot"],
        [],
    )


def test_a_possible_fire_stops_the_fans_with_or_without_its_alert():
    burning = scene(log=[COOLING_RUN])
    fire = Reason.of("possible_fire", row=2, column=1, layer=3, temperature_c=64.0)
    alerted = advice_for(burning, urgent=[HOT_SPOT, fire])
    burning.scans.temperatures_c[-1, 1, 0, 2] = 64
    for advice in (alerted, advice_for(burning)):
        assert (advice.action, advice.mode, advice.reasons[0]) == ("inspect", "none", fire)


def test_a_logged_run_goes_on_pauses_and_finishes():
    assert actions(hourly([15.9, 16, 16], layers_c=(22, 20, 18), log=[COOLING_RUN])) == "keep_running pause pause"
    assert actions(hourly([15.9, 16, 15], log=[COOLING_RUN])) == "keep_running finished finished"
    reached = advice_for(scene((5, 4, 4), air_c=-5, log=[COOLING_RUN]))
    assert (reached.action, reached.reasons[0].code) == ("finished", "at_target")


def test_a_keeper_who_logs_nothing_is_led_through_a_night():
    night = hourly([13, 12, 11, 13, 12, 15, 16, 13, 13, 13])
    assert actions(night) == "wait start start keep_running keep_running keep_running pause pause pause wait"
    assert (night[3].reasons[0].code, night[4].reasons[2].code) == ("unlogged_may_not_start", "unlogged_may_start")


def test_grain_hovering_at_its_target_stays_closed():
    series = [None]
    for hour, grain_c in enumerate([4.9, 5.1, 4.9, 5.2, 6.1]):
        series.append(advice_for(scene([grain_c] * 3, air_c=-1.5, now=NOW + hour * HOUR), series[-1]))
    assert actions(series[1:]) == "keep_closed keep_closed keep_closed keep_closed wait"


def test_humidity_hovering_at_its_limit_stops_the_fans_once():
    series = hourly([(10, 84), (10, 86)] * 6 + [(10, 79)])
    assert [advice.mode for advice in series] == ["cooling"] + ["none"] * 11 + ["cooling"]


def test_ending_a_run_or_old_advice_brings_back_the_starting_limit():
    running = advice_for(scene(log=[COOLING_RUN]))
    ended = COOLING_RUN.model_copy(update={"end": NOW - HOUR})
    assert advice_for(scene(air_c=14, now=NOW + HOUR, log=[ended]), running).mode == "none"
    started = advice_for(scene())
    for later in (13 * HOUR, -HOUR):
        assert advice_for(scene(air_c=14, now=NOW + later), started).action == "wait"


def test_a_run_left_open_for_months_is_not_believed():
    advice = advice_for(scene(air_c=14, log=[FanRun(start=NOW - 90 * DAY)]))
    assert (advice.action, advice.reasons[-1].code) == ("wait", "run_left_open")


def test_the_classifier_chooses_among_candidates_and_cannot_flap():
    both = {"inside_c": 12}
    assert advice_for(scene(**both), classify=lambda _: {"conditioning": 0.7, "anti_condensation": 0.3}).mode == (
        "anti_condensation"
    )
    cooling = advice_for(scene(**both), classify=lambda _: {"none": 1})
    assert cooling.mode == "cooling"
    assert advice_for(scene(**both), cooling, classify=lambda _: {"anti_condensation": 1}).mode == "cooling"
    broken = advice_for(scene(**both), classify=lambda _: {"cooling": np.nan, "anti_condensation": 1})
    assert (broken.mode, broken.probabilities, broken.reasons[-1].code) == ("cooling", {}, "classifier_unusable")


@pytest.mark.parametrize(
    ("given", "urgent", "mode"),
    [
        ({}, [], "heat_dissipation"),
        ({}, [HOT_SPOT], "cooling"),
        ({"moisture_pct": 13.5}, [], "cooling"),
        ({"storage_class": "quasi_low"}, [], "cooling"),
    ],
)
def test_the_classifier_cannot_leave_a_pile_closed_whose_need_is_pressing(given, urgent, mode):
    both = scene((28, 28, 28), 19, inside_c=30, **given)
    assert advice_for(both, urgent=urgent, classify=lambda _: {"heat_dissipation": 1}).mode == mode


@pytest.mark.parametrize(("unread_h", "told"), [(0, 64), (3, 64), (4, None)])
def test_the_classifier_is_told_the_humidity_inside_while_it_is_fresh(unread_h, told):
    situation, examples = scene(inside_c=18), []
    inside_rh_pct = np.array([*[55] * (47 - unread_h), 64, *[np.nan] * unread_h], float)
    situation = replace(situation, air=replace(situation.air, inside_rh_pct=inside_rh_pct))
    advice_for(situation, classify=lambda example: examples.append(example) or {})
    assert [example.headspace_rh_pct for example in examples] == [told]


def test_demand_names_blocks_while_the_forecast_is_fresh():
    triggered = np.zeros((30, 1, 2, 1), bool)
    triggered[10:14, 0, 0] = triggered[:2, 0, 1] = True
    demand = Demand(0.8 * triggered, triggered, 3 * triggered)

    def from_origin(origin, forecast_c=21.0):
        forecast = FieldForecast(origin, np.full((30, 2, 4, 3), forecast_c), *[np.empty(0)] * 3)
        return advice_for(replace(scene((10, 10, 10), air_c=20), forecast=forecast), demand=demand)

    advice = from_origin(date(2025, 11, 15))
    assert [(b.block, b.priority, b.first_day) for b in advice.blocks] == [((1, 1, 1), "high", date(2025, 11, 26))]
    assert advice.reasons[-1].text == (
        "From 2025-11-26 the grain is forecast to warm quickly, to 21 °C, at row 1–2, column 1–2, layer 1–3; "
        "places concerned: 1."
    )
    still_cold = from_origin(date(2025, 11, 15), forecast_c=12)
    assert (still_cold.blocks, "demand_forecast" in codes(still_cold.reasons)) == ([], False)
    advice = from_origin(date(2025, 11, 12))
    assert (advice.blocks, advice.missing[-1].code) == ([], "missing_forecast")


@pytest.mark.parametrize("others", [[], [FanRun(start=NOW - HOUR / 2, mode="heat_dissipation")]])
def test_pile_fans_that_must_stop_are_not_told_to_keep_running_for_the_headspace(others):
    advice = None
    for hour in range(4):
        situation = scene((24, 24, 24), 22, 40, now=NOW + hour * HOUR, inside_c=36, log=[COOLING_RUN, *others])
        advice = advice_for(situation, advice)
        assert (advice.action in ("pause", "finished"), advice.mode) == (True, "none")
        assert "stop_fans" in codes(advice.reasons)
    ended = COOLING_RUN.model_copy(update={"end": NOW + 3.5 * HOUR})
    later = scene((24, 24, 24), 22, 40, now=NOW + 4 * HOUR, inside_c=36, log=[ended])
    assert advice_for(later, advice).mode == "heat_dissipation"


def test_nobody_is_told_to_sample_under_gas_and_fans_there_must_stop():
    gas = Sealing(kind="fumigation", start=NOW - DAY)
    for log, action in (([gas], "keep_closed"), ([gas, COOLING_RUN], "pause")):
        advice = advice_for(scene(air_c=19, log=log), urgent=[HOT_SPOT])
        assert (advice.action, advice.reasons[0].code, advice.remedies) == (action, "fumigation", [])
        assert "sample" not in " ".join(reason.text for reason in advice.reasons).lower()
    assert codes(advice.reasons)[:3] == ["fumigation", "fans_under_gas", "hot_spot"]
    assert "air_below_grain_running" not in codes(advice.reasons)


def test_after_a_fumigation_the_air_is_tested_before_anybody_goes_in():
    def reasons(days_ago, **given):
        ended = Sealing(kind="fumigation", start=NOW - 40 * DAY, end=NOW - days_ago * DAY)
        return codes(advice_for(scene(log=[ended]), **given).reasons)

    assert reasons(0, urgent=[HOT_SPOT])[:3] == ["gas_may_linger", "hot_spot", "test_air_first"]
    assert reasons(13)[0] == "gas_may_linger"
    assert "gas_may_linger" not in reasons(15)


def test_no_remedy_or_inspection_sends_anybody_into_possible_gas():
    warm = scene((28, 28, 28), air_c=30)
    aired = replace(warm, log=[Sealing(kind="fumigation", start=NOW - 20 * DAY, end=NOW)])
    unknown = replace(warm, news=DepotNews(gas_doubts=[Reason.of("sealing_source_unread", source="gas")]))
    assert ["sample" in codes(advice_for(each).remedies) for each in (warm, aired, unknown)] == [True, False, False]
    advice = advice_for(unknown, urgent=[HOT_SPOT])
    assert (advice.action, codes(advice.reasons)[:2]) == ("keep_closed", ["sealing_source_unread", "hot_spot"])


def test_a_possible_fire_is_not_followed_by_talk_of_ventilation():
    fire = Reason.of("possible_fire", row=1, column=1, layer=1, temperature_c=75.0)
    assert codes(advice_for(scene((28, 28, 28), air_c=30), urgent=[fire]).reasons) == ["possible_fire"]
