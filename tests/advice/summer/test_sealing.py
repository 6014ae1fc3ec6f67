from dataclasses import replace
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from app.grain.log import SpringSealing
from tests.advice.scenes import DAY, codes
from tests.advice.summer.seasons import JULY, advised, assessed, house, with_last_air

APRIL = JULY - 95 * DAY
SEALED = [SpringSealing(start=APRIL - 20 * DAY)]


def cold_night(grain_c=9, usual_c=14, now=APRIL, **others):
    return with_last_air(house((grain_c,) * 4, usual_c, usual_c, now=now, **others), grain_c - 10, hours=6)


def test_a_cold_night_does_not_open_a_sealed_house():
    assessment = assessed(cold_night(usual_c=8, log=SEALED))
    advice = assessment.advice
    assert (advice.action, advice.reasons[0].code, assessment.fan_plan.windows) == (
        "keep_closed",
        "sealed_for_summer",
        [],
    )
    assert (advice.sealing.since, advice.sealing.logged) == (date(2025, 3, 22), True)
    assert "seal" not in codes(advice.remedies)
    assert advised(cold_night(usual_c=8)).mode == "cooling"


def test_sealing_is_due_once_the_air_has_turned_warmer_than_the_grain_and_keeps_its_date():
    advice = advised(cold_night())
    assert (advice.action, advice.reasons[0].code, advice.sealing.logged) == ("keep_closed", "sealing_due", False)
    assert "seal" in codes(advice.remedies)
    assert advised(cold_night(now=APRIL + 30 * DAY), advice).sealing == advice.sealing


@pytest.mark.parametrize("need", [{"grain_c": 16, "storage_class": "low"}, {"grain_c": 21}, {"moisture_pct": 14}])
def test_a_real_need_breaks_it(need):
    assert advised(cold_night(log=SEALED, **need)).mode == "cooling"


def test_it_ends_with_autumn_or_when_the_keeper_says():
    assert advised(cold_night(17, 14, JULY + 70 * DAY, log=SEALED)).sealing is None
    assert advised(cold_night(17, 22, JULY + 70 * DAY, log=SEALED)).sealing.logged
    opened = [SpringSealing(start=APRIL - 20 * DAY, end=APRIL - DAY)]
    assert advised(cold_night(log=opened)).mode == "cooling"


def test_last_years_sealing_is_forgotten():
    assert advised(cold_night(usual_c=8, now=APRIL + 330 * DAY, log=SEALED)).sealing is None


def test_it_stays_over_once_the_grain_has_been_cooled_below_the_air():
    cooled = house((15,) * 4, 16, 16, now=JULY + 72 * DAY, c_per_day=-0.2, log=SEALED)
    assert advised(cooled).sealing is None


def test_a_house_that_was_opened_for_a_need_is_cooled_well_past_it():
    started = advised(cold_night(20.2, log=SEALED))
    assert advised(cold_night(19.5, log=SEALED), started).mode == "cooling"
    assert advised(cold_night(19.5, log=SEALED)).mode == "none"


def test_south_of_the_equator_april_is_for_cooling_and_october_for_sealing():
    def in_sydney(now):
        advice = advised(replace(cold_night(now=now), zone=ZoneInfo("Australia/Sydney")))
        return advice.mode, advice.sealing is not None

    assert in_sydney(APRIL + 20 * DAY) == ("cooling", False)
    assert in_sydney(APRIL + 200 * DAY) == ("none", True)
