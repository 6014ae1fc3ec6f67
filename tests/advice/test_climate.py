from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from app.advice.climate import MonthlyAir, air_by_month, local_climate
from app.grain.clock import lies_south
from app.simulate.climate import CLIMATES, generate_weather
from tests.advice.scenes import HOUR, air_of

START = datetime(2024, 1, 1, tzinfo=UTC)


def measured(region, days=365, warmer_c=0):
    weather = generate_weather(CLIMATES[region], START, 24 * days, seed=1)
    return air_by_month(air_of(START + (len(weather) - 1) * HOUR, weather.temperature_c + warmer_c, weather.rh_pct), {})


@pytest.mark.parametrize("region", ["alpine", "cold_humid", "temperate_dry", "hot_humid"])
def test_a_year_of_readings_tells_the_region(region):
    climate = local_climate(measured(region), None, None)
    assert (climate.region, climate.months_measured) == (region, 12)


def test_the_depots_own_air_corrects_the_region_that_is_set():
    usual, warm = (local_climate(measured("temperate_dry", warmer_c=c), "temperate_dry", None) for c in (0, 5))
    assert warm.monthly_c - usual.monthly_c == pytest.approx(np.full(12, 4.5), abs=0.1)


def test_without_readings_the_subtropical_setting_decides():
    assert [local_climate({}, None, each).region for each in (True, False)] == ["temperate_humid", "temperate_dry"]


def test_a_few_days_do_not_replace_last_years_month():
    last_year = {1: MonthlyAir(-4.0, 45, 31)}
    assert air_by_month(air_of(START + 300 * HOUR, np.full(300, 9.0)), last_year) == last_year
    assert air_by_month(air_of(START + 700 * HOUR, np.full(700, 9.0)), last_year)[1].mean_c == 9


def half_a_year_on(months):
    return {(month + 5) % 12 + 1: air for month, air in months.items()}


@pytest.mark.parametrize("region", ["temperate_dry", "hot_humid"])
@pytest.mark.parametrize(("days", "zone_is_southern"), [(0, True), (31, True), (365, True), (120, None)])
def test_a_southern_depot_has_the_same_climate_half_a_year_on(region, days, zone_is_southern):
    months = measured(region, days) if days else {}
    north, south = (
        local_climate(months, None, None),
        local_climate(half_a_year_on(months), None, None, zone_is_southern),
    )
    assert south.region == north.region
    assert south.monthly_c == pytest.approx(np.roll(north.monthly_c, 6), abs=0.1)
    assert (south.coldest_day - north.coldest_day) % 365 == pytest.approx(182.5, abs=1)


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "Asia/Urumqi", "Asia/Chongqing", "PRC"])
def test_a_monsoon_does_not_turn_the_seasons_of_a_chinese_depot(zone):
    months = {month: MonthlyAir(mean_c, 80, 30) for month, mean_c in enumerate([29, 28.5, 27, 26, 26], 4)}
    assert local_climate(months, None, None, lies_south(ZoneInfo("UTC"))).southern
    assert not local_climate(months, None, None, lies_south(ZoneInfo(zone))).southern


def test_a_hot_january_alone_does_not_turn_the_seasons():
    assert not local_climate({12: MonthlyAir(23, 75, 31), 1: MonthlyAir(25, 75, 31)}, None, None).southern
