import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
import torch

from app.errors import InputError, TooFewReadingsError
from app.forecast.calibration import recent_correction
from app.forecast.forecaster import Persistence, load_forecaster
from app.forecast.history_limits import HISTORY_DAYS
from app.forecast.paper import train_paper
from app.forecast.scoring import Scorer, Scores
from app.forecast.seasons import season_angles
from app.forecast.windows import Timeline
from app.grain.daily import daily_history
from app.grain.places.blocks import MEAN, VARIANCE, block_shape, block_states
from app.grain.quality.scans import check_scans
from app.simulate.events import HotSpot, PileFans
from app.weights import save_weights
from tests.forecast.houses import CPU, SMALL_PAPER, START, airless, shipped, simulated, warming
from tests.houses import readings


@pytest.fixture(scope="module", params=["default", "paper", "persistence"])
def forecaster(request):
    if request.param == "paper":
        return train_paper(simulated().cut(0, 200), max_epochs=1, config=SMALL_PAPER)
    return shipped() if request.param == "default" else Persistence()


def parts(forecast):
    return forecast.arrays().values()


def same(one, other):
    return all(np.array_equal(*pair) for pair in zip(parts(one), parts(other), strict=True))


def width_c(forecast):
    """Of the band's upper half, which slow cooling does not widen."""
    return forecast.mean_high_c - forecast.states[..., MEAN]


def backtest(history, origins, days=HISTORY_DAYS):
    forecasts = (shipped().forecast(history.cut(day + 1 - days, day + 1)) for day in origins)
    return sum(map(Scorer(history).score, forecasts), Scores()).summary()


@pytest.mark.parametrize("grid", [(1, 1, 1), (1, 1, 14), (3, 1, 2), (5, 2, 3)])
@pytest.mark.parametrize("gaps", ["none", "one scan", "half the points", "a layer"])
def test_any_grid_with_any_gaps_and_no_air_has_a_whole_forecast(forecaster, grid, gaps):
    field_c = warming(14, grid=grid)
    silent = {
        "none": False,
        "one scan": np.arange(14)[:, None, None, None] != 11,
        "half the points": np.random.default_rng(0).random(field_c.shape) < 0.5,
        "a layer": np.arange(grid[2]) == 1,
    }[gaps]
    history = airless(np.where(silent, np.nan, field_c))
    forecast = forecaster.forecast(history)
    assert forecast.origin == history.last_day
    assert forecast.sensors_c.shape == (30, *grid)
    assert forecast.states.shape == (30, *block_shape(history.grid), 5)
    assert all(np.isfinite(part).all() for part in parts(forecast))
    assert (forecast.states[..., VARIANCE] >= 0).all()
    assert (forecast.mean_low_c < forecast.states[..., MEAN]).all()
    assert (forecast.mean_high_c > forecast.states[..., MEAN]).all()
    assert forecast.sensors_low_c.shape == forecast.sensors_high_c.shape == forecast.sensors_c.shape
    assert ((forecast.sensors_low_c < forecast.sensors_c) & (forecast.sensors_c < forecast.sensors_high_c)).all()
    np.testing.assert_allclose(block_states(forecast.sensors_c)[..., MEAN], forecast.states[..., MEAN], atol=1e-4)


def test_too_few_days_are_counted(forecaster):
    with pytest.raises(TooFewReadingsError, match="needs 14 days of readings, and there are 13"):
        forecaster.forecast(airless(warming(13)))
    with pytest.raises(TooFewReadingsError, match="there are 0"):
        forecaster.forecast(airless(warming(20) * np.nan))


def test_a_saved_forecaster_comes_back_the_same_and_reads_only_its_limit(forecaster, tmp_path):
    forecaster.save(tmp_path / "model.safetensors")
    again, history = load_forecaster(tmp_path / "model.safetensors", CPU), simulated()
    assert (again.name, again.card) == (forecaster.name, json.loads(json.dumps(forecaster.card)))
    assert same(forecaster.forecast(history), again.forecast(history.cut(len(history) - HISTORY_DAYS, len(history))))


def test_days_since_the_last_scan_are_forecast_too(forecaster):
    fresh, late, lost = (
        forecaster.forecast(airless(np.concatenate([warming(40), warming(days) * np.nan]))) for days in (0, 7, 500)
    )
    assert late.origin == fresh.origin + timedelta(7)
    np.testing.assert_allclose(late.sensors_c[:23], fresh.sensors_c[7:], atol=1e-4)
    assert np.isfinite(lost.states).all()
    assert (width_c(lost)[0] > 2 * width_c(fresh)[-1]).all()


def test_weights_of_an_unknown_shape_are_refused(tmp_path):
    save_weights(tmp_path / "odd.safetensors", "forecaster", {"odd": torch.ones(1)}, shipped().card)
    with pytest.raises(InputError, match=r"odd\.safetensors holds a forecaster that"):
        load_forecaster(tmp_path / "odd.safetensors", CPU)


def test_the_shipped_weights_beat_persistence_on_a_new_house_even_from_two_weeks():
    long, short = (backtest(simulated(), range(100, 470, 23), days) for days in (HISTORY_DAYS, 14))
    assert long.rmse["mean"] < 0.4 * long.persistence_rmse["mean"]
    assert all(long.rmse[name] < long.persistence_rmse[name] for name in long.rmse)
    assert short.rmse["mean"] < 0.6 * short.persistence_rmse["mean"]
    assert long.band_coverage > 0.8
    assert short.band_coverage > 0.8


def test_the_sensors_bands_hold_about_nine_readings_in_ten():
    history, held = simulated(), []
    for day in range(100, 470, 23):
        forecast, measured_c = shipped().forecast(history.cut(0, day)), history.measured_c[day : day + 30]
        held.append((forecast.sensors_low_c <= measured_c) & (measured_c <= forecast.sensors_high_c))
    assert 0.85 < np.mean(held) < 0.97


def test_a_short_history_has_a_wider_band():
    long_c, short_c = (
        np.mean([width_c(shipped().forecast(simulated().cut(day - days, day))) for day in range(100, 470, 46)])
        for days in (HISTORY_DAYS, 14)
    )
    assert short_c > 1.1 * long_c


def test_a_cooling_step_is_not_carried_on():
    history = simulated(360, (PileFans(START + timedelta(320), START + timedelta(326)),))
    lower_c = history.measured_c[..., 2:].mean((1, 2, 3))
    assert lower_c[319] - lower_c[326] > 5
    forecast = shipped().forecast(history.cut(0, 327))
    assert forecast.sensors_c[-1, ..., 2:].mean() == pytest.approx(lower_c[356], abs=1)


def test_a_hot_spot_goes_on_rising():
    history = simulated(120, (HotSpot(START + timedelta(85), START + timedelta(120), 2, 2, 3, 0.5),)).cut(0, 100)
    rise_c = shipped().forecast(history).sensors_c[9, ..., 2] - history.measured_c[-1, ..., 2]
    assert rise_c[1, 1] > np.median(rise_c[1:-1, 1:-1]) + 1


def test_a_top_layer_that_ignores_the_spring_is_corrected_and_the_others_are_not():
    history = simulated().cut(0, 130)
    held_c = history.measured_c.copy()
    held_c[60:, ..., 0] = held_c[60, ..., 0]
    free, held = (
        recent_correction(shipped().model, Timeline.of(x)) for x in (history, replace(history, measured_c=held_c))
    )
    assert held.gain[0] < 0.8 < free.gain[0]
    assert held.gain[3] > 0.8


def test_the_band_widens_after_misses():
    history = simulated().cut(0, 250)
    restless_c = history.measured_c + 2 * np.sin(np.arange(250, dtype="f4") / 6)[:, None, None, None]
    calm, restless = (
        recent_correction(shipped().model, Timeline.of(x)) for x in (history, replace(history, measured_c=restless_c))
    )
    assert restless.band_scale[1] > max(1.2 * calm.band_scale[1], 1)


@pytest.mark.parametrize("air_c", [np.nan, 25])
def test_the_zone_tells_the_hemisphere(air_c):
    north, south = (season_angles(date(2025, 1, 16), np.full(14, air_c), southern)[0] for southern in (False, True))
    assert np.cos([north, south]) == pytest.approx([-1, 1], abs=0.01)


def test_a_southern_depot_is_forecast_as_well_from_its_first_weeks():
    def forecast_c(end, zone):
        scans, air = readings(end, days=20, air_c=25)
        return shipped().forecast(daily_history(check_scans(scans), air, ZoneInfo(zone))).sensors_c

    end = datetime(2025, 9, 1, 6, tzinfo=UTC)
    north_c = forecast_c(end, "Asia/Shanghai")
    np.testing.assert_allclose(forecast_c(end + timedelta(183), "Australia/Perth"), north_c, atol=0.1)
    assert np.abs(forecast_c(end + timedelta(183), "Asia/Shanghai") - north_c).max() > 0.5


def test_in_a_zone_without_a_city_southern_seasons_are_recognised_from_the_air():
    north = simulated().cut(0, 200)
    south = replace(north, first_day=north.first_day + timedelta(183), zone_is_southern=None)
    assert np.cos(season_angles(north.first_day, north.outside_c)[198]) > 0.99
    np.testing.assert_allclose(shipped().forecast(south).sensors_c, shipped().forecast(north).sensors_c, atol=0.2)
