from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from app.grain.ageing import LIFE_MODELS, warm_days
from app.grain.daily import daily_history
from app.grain.field_forecast import FieldForecast
from app.grain.log import Handling, MoistureSample
from app.grain.quality.scans import check_air, check_scans
from app.simulate.climate import CLIMATES, generate_weather
from app.simulate.design import Design, Instruments
from app.simulate.warehouse import simulate
from tests.advice.scenes import DAY, ZONE, codes, scene
from tests.advice.summer.seasons import JULY, advised, house


def life_of(grain_c=20, **others):
    return advised(house((grain_c,) * 4, 24, 25, **others)).storage_life


@pytest.mark.parametrize(("grain_c", "days"), [(30, 38), (20, 128), (0, 1458)])
def test_wheat_keeps_as_long_as_published(grain_c, days):
    assert LIFE_MODELS["wheat"].safe_warm_days(14.5) / warm_days(grain_c) == pytest.approx(days, rel=0.02)


def test_twenty_days_at_20_degrees():
    life = life_of(moisture_pct=14.5)
    assert (life.whole.warm_days, life.whole.used_share) == (20.1, 0.156)
    assert (life.worst.warm_days, life.worst_place.text) == (22.3, "Row 2, column 4, layer 1")
    assert (life.model, codes(life.notes)) == (
        "wheat_germination",
        ["life_by_wheat_germination", "life_from_first_reading"],
    )


def test_the_days_left_follow_the_forecast():
    situation = house((20,) * 4, 24, 25, moisture_pct=14.5)
    hot = FieldForecast(situation.today, np.full((30, 2, 4, 4), 31.4), *[np.empty(0)] * 3)
    assert advised(replace(situation, forecast=hot)).storage_life.whole.days_left == 108 // 4


@pytest.mark.parametrize("day", [45, 240])
def test_the_days_left_are_those_that_a_closed_house_turns_out_to_have(day):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    weather = generate_weather(CLIMATES["temperate_dry"], start, 24 * 1000, seed=1)
    simulated, now = simulate(Design(temperature_c=8), weather, [], Instruments()), start + day * DAY
    scans, air = check_scans(simulated.scans), check_air(simulated.air)
    known = scans.between(None, now), air.between(None, now)
    situation = replace(
        scene(now=now, moisture_pct=13), scans=known[0], air=known[1], history=daily_history(*known, ZONE)
    )
    life = advised(situation).storage_life.whole
    later_c = daily_history(scans, air, ZONE).filled_c[len(situation.history) :]
    used = life.warm_days + (warm_days(later_c) * situation.grain_shares).sum((1, 2, 3)).cumsum()
    assert life.days_left == pytest.approx(np.searchsorted(used, LIFE_MODELS["wheat"].safe_warm_days(13)), rel=0.2)


def test_a_wet_month_still_counts_after_drying():
    wet = MoistureSample(time=JULY - 40 * DAY, moisture_pct=16)
    assert life_of(moisture_pct=12, log=[wet]).whole.used_share > 5 * life_of(moisture_pct=12).whole.used_share


@pytest.mark.parametrize(
    ("facts", "code"),
    [
        ({"grain": "paddy"}, "life_without_model"),
        ({"grain": None}, "life_without_model"),
        ({"moisture_pct": None}, "life_needs_sample"),
        ({"moisture_pct": 11}, "life_out_of_range"),
        ({"grain": "corn", "moisture_pct": 13.5}, "life_out_of_range"),
    ],
)
def test_where_no_model_fits_there_are_warm_days_only(facts, code):
    life = life_of(**facts)
    assert (life.whole.warm_days, life.whole.used_share, life.worst.days_left) == (20.1, None, None)
    assert (life.model, life.notes[0].code) == (None, code)


def test_new_grain_starts_anew():
    life = life_of(log=[Handling(kind="loading", start=JULY - 9 * DAY, end=JULY - 4 * DAY)])
    assert (life.whole.warm_days, codes(life.notes)) == (5.0, ["life_by_wheat_germination"])


def test_a_top_up_and_a_silence_take_no_days_off():
    top_up = Handling(kind="loading", start=JULY - 3 * DAY, end=JULY - 2.9 * DAY)
    assert life_of(log=[top_up]).whole == life_of().whole
    assert life_of(scan_age=40 * DAY).whole.warm_days == pytest.approx(60, abs=0.5)


def test_grain_that_was_once_too_wet_for_the_model_gets_warm_days_only():
    wet = MoistureSample(time=JULY - 15 * DAY, moisture_pct=22)
    assert life_of(grain="corn", moisture_pct=15).model == "corn_mould"
    assert life_of(grain="corn", moisture_pct=15, log=[wet]).model is None
