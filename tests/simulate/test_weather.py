import numpy as np
import pytest

from app.errors import InputError
from app.grain.clock import to_local
from app.simulate.climate import CLIMATES, generate_weather
from app.simulate.weather import ZONE, Weather
from tests.simulate.conditions import START


@pytest.mark.parametrize("region", CLIMATES)
def test_generated_weather_has_its_climate(region):
    climate = CLIMATES[region]
    weather = generate_weather(climate, START, 24 * 365 * 12, seed=0)
    month = to_local(weather.times, ZONE).astype("datetime64[M]").astype(int) % 12
    assert [weather.temperature_c[month == m].mean() for m in (0, 6)] == pytest.approx(climate.mean_c, abs=2)
    assert [weather.rh_pct[month == m].mean() for m in (0, 6)] == pytest.approx(climate.rh_pct, abs=5)
    assert weather.rain_mm.sum() / 12 == pytest.approx(climate.rain_mm_per_year, rel=0.2)
    assert weather.rh_pct[weather.rain_mm > 0].mean() > weather.rh_pct.mean() + 10
    cycle_c, sun_w_m2 = (values.reshape(-1, 24).mean(0) for values in (weather.temperature_c, weather.sun_w_m2))
    assert np.ptp(cycle_c) == pytest.approx(climate.daily_swing_c, rel=0.1)
    assert cycle_c.argmax() in (14, 15)
    assert sun_w_m2.argmax() in (12, 13)
    assert sun_w_m2[0] == 0
    assert 100 < sun_w_m2.mean() < 260
    years_c = weather.temperature_c.reshape(12, 365, 24).mean(2)
    anomaly_c = (years_c - years_c.mean(0)).ravel()
    assert min(climate.anomaly_c) < anomaly_c.std() < max(climate.anomaly_c)
    assert 0.65 < np.corrcoef(anomaly_c[1:], anomaly_c[:-1])[0, 1] < 0.85


def test_gaps_and_fault_values_in_real_weather_are_mended():
    weather = Weather.from_readings(
        START, np.array([1, -9999, 3.0]), np.array([50, np.nan, 70]), np.array([0.5, 999_990, np.nan])
    )
    assert weather.temperature_c.tolist() == [1, 2, 3]
    assert weather.rh_pct.tolist() == [50, 60, 70]
    assert weather.rain_mm.tolist() == [0.5, 0, 0]


@pytest.mark.parametrize(
    ("start", "temperature_c", "message"),
    [
        (START.replace(tzinfo=None), [1.0], "time zone"),
        (START, [1.0, 2.0], "same hours"),
        (START, [np.nan], "no usable temperature"),
    ],
)
def test_unusable_weather_is_refused(start, temperature_c, message):
    with pytest.raises(InputError, match=message):
        Weather.from_readings(start, np.array(temperature_c), np.array([50.0]), np.zeros(1))
