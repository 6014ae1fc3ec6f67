"""What a fan schedule would do to the pile, hour by hour.

outcome = what_if(twin, [(start, end)], weather)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from app.errors import InputError
from app.grain.arrays import Flags, Floats, Times
from app.grain.clock import to_datetime64
from app.grain.field_forecast import HORIZON_DAYS
from app.grain.readings import AirReadings
from app.twin.air import OutsideAir, Steps
from app.twin.house import FanHours, to_hours
from app.twin.kalman import under_way
from app.twin.piles import Piles
from app.twin.progress import lagging
from app.twin.state import Range, Twin
from app.wording.messages import Message

LONGEST_H = 24 * 120
FORECAST_DOUBT_C = ((0, 168), (1.0, 2.5))  # of a weather forecast, by the hours ahead
BAND_C, BAND_C_PER_ROOT_DAY, BAND_SHARE = 0.1, 0.1, 0.04  # the model's own error: at once, with time, with movement
SAMPLE_PCT = 0.2  # error of a moisture sample
WASHING_M3_T = 1000.0  # the air that takes two thirds of a point's difference from its neighbours away
_Z_90 = 1.645


@dataclass(frozen=True)
class Band:
    """(time, layer): the expected value and the 90 % band."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Outcome:
    """Index 0 is now. A layer's value is the mean of its buried sensors; one in the air gets the grain's surface."""

    times: Times
    in_air: Flags  # (layer,)
    temperature_c: Band
    without_fans_c: Floats  # (time, layer): by conduction alone; the forecast knows this better
    moisture_pct: Band | None  # None without a sample
    fan_hours: float
    cooling_c: Range  # of the buried sensors' mean, against no fans, when the last fan stops
    water_loss_t: Range | None  # None without the tonnes and a sample; negative if the grain gains water
    energy_kwh: float | None
    sensor_change_c: Floats  # (time, row, column, layer): to add to the forecast; 0 for sensors in the air


def what_if(
    twin: Twin,
    fans: Sequence[tuple[datetime, datetime]],
    weather: AirReadings,
    *,
    hours: int = 24 * HORIZON_DAYS,
    pauses: bool | None = None,
    forecast: bool = False,
    airflow_share: float = 1.0,
) -> Outcome:
    """Looks `hours` ahead, or to the end of the schedule if that is later. Fan hours before now are ignored.

    With `pauses`, the spans are whole operations, in which the fans rest as they did in this house's unlogged runs.
    That is the default unless the twin `knows_its_pace`. `forecast` says that the weather is one, and widens the band.
    `airflow_share` is for fans other than the main ones.
    """
    now_h, facts, air = twin.house.now_h, twin.house.facts, OutsideAir(weather)
    if any(start.tzinfo is None or end.tzinfo is None or end <= start for start, end in fans):
        raise InputError(Message("fan_run_times", "a fan run needs a start and a later end, both with a time zone"))
    schedule = FanHours([(max(to_hours(start), now_h), to_hours(end)) for start, end in fans])
    last_fan = int(np.ceil(schedule.spans[-1][1] - now_h - 1e-6)) if schedule.spans else 0
    hours = max(hours, last_fan)
    if not 0 < hours <= LONGEST_H:
        raise InputError(
            Message("what_if_reach", "a what-if looks between an hour and {days} days ahead", days=LONGEST_H // 24)
        )
    if not len(air.near(now_h, now_h + hours)):
        raise InputError(Message("no_weather_ahead", "the weather has no outside temperature for the time ahead"))
    steps = air.steps(now_h, now_h + hours, schedule)
    if forecast:
        steps = steps._replace(doubt_c=np.hypot(steps.doubt_c, np.interp(np.arange(hours), *FORECAST_DOUBT_C)))
    if pauses is None:
        pauses = not twin.knows_its_pace

    piles, sensors = twin.piles, twin.grain.sensors
    if pauses and not twin.moving_unlogged:  # the schedule starts them
        piles = under_way(piles, np.random.default_rng(4))
    course = _run(piles, steps._replace(fan_hours=airflow_share * steps.fan_hours), pauses)
    grain_c, wetted_pct, resting_c = (_layers(twin, v) for v in (course.grain_c, course.wetted_pct, course.resting_c))
    cooled_c = sensors.layer_share @ (resting_c - grain_c)[last_fan, sensors.first_layer :]
    days = np.arange(hours + 1)[:, None] / 24
    moved_c = np.abs(np.diff(grain_c.mean(2), axis=0, prepend=grain_c[:1].mean(2))).cumsum(0).mean(1, keepdims=True)
    own_error_c = np.sqrt(BAND_C**2 + BAND_C_PER_ROOT_DAY**2 * days + (BAND_SHARE * moved_c.clip(max=15)) ** 2)
    moisture_pct = water_loss_t = None
    if twin.sample:
        moisture_pct = _band(twin.sample.moisture_pct + wetted_pct, np.array(SAMPLE_PCT))
        if facts.tonnes:
            water_loss_t = Range.of(facts.tonnes * course.water_lost_share)
    fan_hours = float(course.fan_hours.sum()) / airflow_share
    return Outcome(
        times=to_datetime64(twin.house.now) + np.arange(hours + 1) * np.timedelta64(3600, "s"),
        in_air=np.arange(sensors.all_layers) < sensors.first_layer,
        temperature_c=_band(grain_c, twin.misfit * own_error_c),
        without_fans_c=resting_c.mean(2),
        moisture_pct=moisture_pct,
        fan_hours=fan_hours,
        cooling_c=Range.of(cooled_c),
        water_loss_t=water_loss_t,
        energy_kwh=facts.fan_power_kw and facts.fan_power_kw * fan_hours,
        sensor_change_c=_sensor_changes(twin, course),
    )


@dataclass(frozen=True)
class _Course:
    grain_c: Floats  # (time, the surface and then each buried layer, zone, candidate), like the next two
    wetted_pct: Floats
    resting_c: Floats  # without fans
    fan_hours: Floats  # (hour,)
    water_lost_share: Floats  # (candidate,), of the grain's mass


def _run(piles: Piles, steps: Steps, pauses: bool) -> _Course:
    """A day at a time: the fans act by the hour, and the day's conduction is spread evenly over it."""
    start, resting, rng = piles, piles, np.random.default_rng(2)

    def read(cells: Floats) -> Floats:
        return np.concatenate([cells[..., :1, :, :], start.read(cells)], -3, dtype=np.float32)

    parts, fan_hours = [read(np.stack([piles.grain_c, piles.wetted_pct, piles.grain_c]))[None]], []
    for first in range(0, len(steps.hours), 24):
        day = steps.select(slice(first, first + 24))
        piles = piles.wander(24 if first else 12, rng)
        running_h = day.fan_hours[:, None] * (piles.duty(day) if pauses else 1.0)
        values = np.repeat(parts[-1][-1:], len(day.hours), 0)
        if running_h.any():
            cells = np.empty((len(day.hours), 2, *piles.grain_c.shape), np.float32)
            piles = piles.blow(day, running_h, cells)
            values[:, :2] = read(cells)
        piles, resting = piles.rest(day), resting.rest(day)
        rested = read(np.stack([piles.grain_c, piles.wetted_pct, resting.grain_c])) - values[-1]
        values += np.multiply.outer((day.hours.cumsum() / day.hours.sum()).astype(np.float32), rested)
        parts.append(values)
        fan_hours.append(running_h.mean(1))
    before_pct, after_pct = (start.grain.moisture_pct + start.whole(p.wetted_pct) for p in (start, piles))
    lost_share = (before_pct - after_pct) / (100 - after_pct)
    grain_c, wetted_pct, resting_c = np.concatenate(parts).swapaxes(0, 1)
    return _Course(grain_c, wetted_pct, resting_c, np.concatenate(fan_hours), lost_share)


def _layers(twin: Twin, read: Floats) -> Floats:
    """(time, layer, candidate), for all layers."""
    sensors = twin.grain.sensors
    shares = np.concatenate([sensors.sensor_share[:1], sensors.sensor_share]).astype(np.float32)
    rows = (np.arange(sensors.all_layers) - sensors.first_layer + 1).clip(0)
    return np.asarray(np.einsum("tlzn,lz->tln", read, shares)[:, rows])


def _band(values: Floats, own_error: Floats) -> Band:
    """The candidates' spread, widened by the model's own error."""
    mean = values.mean(2, np.float64)
    low, high = np.moveaxis(np.sort(values)[..., [values.shape[2] // 20, -1 - values.shape[2] // 20]], 2, 0)
    return Band(mean, mean - np.hypot(mean - low, _Z_90 * own_error), mean + np.hypot(high - mean, _Z_90 * own_error))


def _sensor_changes(twin: Twin, course: _Course) -> Floats:
    """A sensor changes as its zone does, and nears its neighbours. One that the air has passed by does not."""
    sensors = twin.grain.sensors
    zones_c = (course.grain_c - course.resting_c)[:, 1:].mean(3)
    apart_c = sensors.last_c - sensors.zone_means(sensors.last_c).T[sensors.zone_of_cable]
    apart_c[lagging(twin)] = 0
    passed_m3_t = np.append(0, course.fan_hours.cumsum()) * np.median(twin.piles.airflow_m3_h_t)
    washed = -np.expm1(-passed_m3_t / WASHING_M3_T)[:, None, None]
    change_c = (zones_c.swapaxes(1, 2)[:, sensors.zone_of_cable] - washed * apart_c) * sensors.buried
    change_c = np.pad(change_c, ((0, 0), (0, 0), (sensors.first_layer, 0)))
    return twin.house.geometry.to_layers(change_c.reshape(-1, *twin.house.scans.grid).astype(np.float32))
