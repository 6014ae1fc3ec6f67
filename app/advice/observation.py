"""From a warehouse's readings and log to the pile and the air that the rules judge."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from app.advice.pile import Air, Pile, safe_moisture_pct
from app.advice.rules.permits import CONDITIONING_LEAD_PCT, DRYING_LEAD_PCT
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.classifier.inputs import ModeInput
from app.grain.arrays import Flags, Floats
from app.grain.clock import to_datetime
from app.grain.daily import usable
from app.grain.facts import WarehouseFacts
from app.grain.log import MoistureSample
from app.grain.lots import last_sample, loadings_since
from app.grain.places.geometry import Geometry
from app.grain.quality.air import check_air
from app.grain.readings import AirReadings

CORE_SHARE = 0.2  # the core is this coldest part of the pile
DAY, HOUR = timedelta(days=1), timedelta(hours=1)
RAIN_COUNTS_FOR = timedelta(minutes=59)


@dataclass(frozen=True)
class Observation:
    """The pile is that of the last usable scan, however old; the air is None unless it is fresh."""

    pile: Pile | None
    buried_c: Floats | None  # (row, column, layer), gaps filled; NaN in the air, and where there is no sensor
    scan_time: datetime | None
    air: Air | None
    air_time: datetime | None
    sample: MoistureSample | None
    headspace_rh_pct: float | None = None  # like the air, only if it is fresh
    hottest_is_filled: bool = False  # no sensor read the highest of `buried_c`

    def sample_age_days(self, now: datetime) -> float | None:
        return (now - self.sample.time) / DAY if self.sample else None


def observe(situation: Situation, settings: AdviceSettings) -> Observation:
    air, air_time = _last_air(situation, settings)
    sample = valid_sample(situation, settings)
    scans, history = situation.scans, situation.history
    if history is None or not (good := np.flatnonzero(usable(scans))).size:
        return Observation(None, None, None, air, air_time, sample)
    last_day = good[scans.times[good] > scans.times[good[-1]] - np.timedelta64(1, "D")]
    fields_c = scans.temperatures_c[last_day]
    fields_c = np.where(np.isnan(fields_c), history.filled_c[-1], fields_c).astype(np.float64)
    buried, geometry = situation.buried, situation.geometry
    top = geometry.levels == geometry.levelled.layers[0]
    if geometry.is_round:  # its highest sensors may hang far above the grain, under the hot roof
        top = buried & (buried.cumsum(-1) == 1)
    headspace_c = _inside_c(situation, settings.max_air_age_h * HOUR)
    # A day's mean, or every night's dip would ask for the fans.
    surfaces_c = [
        geometry.mean(fields_c, top).mean(),
        *([_inside_c(situation, DAY).mean()] if headspace_c.size else []),
    ]
    pile = measure_pile(
        fields_c[-1],
        buried,
        situation.facts,
        moisture_pct=sample.moisture_pct if sample else None,
        surface_c=float(min(surfaces_c)),
        headspace_c=float(headspace_c[-1]) if headspace_c.size else None,
        geometry=geometry,
    )
    scan_time = to_datetime(scans.times[good[-1]])
    inside_rh_pct = headspace_rh_pct(situation.air, situation.now, settings)
    buried_c = np.where(buried, fields_c[-1], np.nan)
    is_filled = not (scans.temperatures_c[good[-1]][buried] >= fields_c[-1][buried].max(initial=-np.inf)).any()
    return Observation(pile, buried_c, scan_time, air, air_time, sample, inside_rh_pct, is_filled)


def headspace_rh_pct(checked: AirReadings, now: datetime, settings: AdviceSettings) -> float | None:
    fresh_pct = checked.between(now - settings.max_air_age_h * HOUR, now).inside_rh_pct
    return next((float(rh_pct) for rh_pct in fresh_pct[::-1] if np.isfinite(rh_pct)), None)


def measure_pile(
    field_c: Floats,
    buried: Flags,
    facts: WarehouseFacts,
    *,
    moisture_pct: float | None,
    surface_c: float,
    headspace_c: float | None,
    geometry: Geometry | None = None,
) -> Pile:
    """The field has no gaps. A layer counts if at least half of its sensors are buried."""
    geometry = geometry or Geometry.full(buried.shape)
    layers_c, mean_c = geometry.level_means(field_c, buried).tolist(), float(geometry.mean(field_c, buried))
    order = np.argsort(field_c[buried])
    grain_so_far = geometry.weights[buried][order].cumsum()
    core_c = field_c[buried][order][np.searchsorted(grain_so_far, CORE_SHARE * grain_so_far[-1], "right")]
    return Pile(facts, moisture_pct, mean_c, tuple(layers_c), min(*layers_c, float(core_c)), surface_c, headspace_c)


def mode_input(
    pile: Pile,
    buried_c: Floats,
    air: Air,
    running: tuple[str, ...],
    settings: AdviceSettings,
    inside_rh_pct: float | None = None,
) -> ModeInput:
    return ModeInput(
        field_c=buried_c,
        mean_c=pile.mean_c,
        top_c=pile.layers_c[0],
        coldest_c=pile.coldest_c,
        warmest_c=max(pile.layers_c),
        spread_c=pile.spread_c,
        surface_c=pile.surface_c,
        headspace_c=pile.headspace_c,
        headspace_rh_pct=inside_rh_pct,
        air_c=air.temperature_c,
        air_rh_pct=air.rh_pct,
        air_dew_point_c=air.dew_point_c,
        grain_dew_points_c=(
            *(min(pile.dew_points_c(grain_c)) for grain_c in (pile.mean_c, pile.layers_c[0], pile.coldest_c)),
            min(pile.core_dew_points_c()),
            min(pile.dew_points_c(air.temperature_c, DRYING_LEAD_PCT)),
            max(pile.dew_points_c(air.temperature_c, CONDITIONING_LEAD_PCT, "adsorption")),
        ),
        warmest_dew_point_c=max(pile.dew_points_c(max(pile.layers_c))),
        raining=bool(air.precipitation_mm),
        grain=pile.facts.grain,
        moisture_pct=pile.moisture_pct,
        safe_moisture_pct=pile.safe_moisture_pct,
        target_moisture_pct=pile.facts.target_moisture_pct,
        target_c=pile.target_c(settings),
        depth_m=pile.facts.depth_m,
        subtropical=bool(pile.facts.subtropical),
        running=running,
    )


def _last_air(situation: Situation, settings: AdviceSettings) -> tuple[Air | None, datetime | None]:
    readings = situation.air
    whole = np.flatnonzero(np.isfinite(readings.outside_c) & np.isfinite(readings.outside_rh_pct))
    if not whole.size:
        return None, None
    last, time = whole[-1], to_datetime(readings.times[whole[-1]])
    if situation.now - time > settings.max_air_age_h * HOUR:
        return None, time
    # Half a reading that came later, or one from a clock that runs fast, counts if it is warmer or moister.
    air_c, rh_pct = readings.outside_c[last:], readings.outside_rh_pct[last:]
    if (early := situation.early_air) is not None:
        air_c = np.append(air_c, check_air(early.between(None, situation.now + HOUR)).outside_c)
        rh_pct = np.append(rh_pct, early.outside_rh_pct[early.outside_rh_pct <= 100])
    return Air(_first_or_higher_last(air_c), _first_or_higher_last(rh_pct), _rain_mm(situation, time, settings)), time


def _first_or_higher_last(values: Floats) -> float:
    return float(values[np.isfinite(values)][[0, -1]].max())


def _rain_mm(situation: Situation, air_time: datetime, settings: AdviceSettings) -> float | None:
    """Of the hour before the air reading and since, as gauges that report by the minute read 0 between the drops."""

    def reported(since: datetime) -> Floats:
        values_mm = situation.air.between(since, situation.now).precipitation_mm
        return values_mm[np.isfinite(values_mm)]

    lately_mm = reported(air_time - RAIN_COUNTS_FOR)
    if not lately_mm.size:  # a gauge that fell silent in the rain has not said that it stopped
        lately_mm = reported(situation.now - settings.max_air_age_h * HOUR)[-1:]
        lately_mm = lately_mm[lately_mm > 0]
    if (early := situation.early_air) is not None:
        lately_mm = np.append(lately_mm, early.precipitation_mm[early.precipitation_mm > 0])
    return float(lately_mm.sum()) if lately_mm.size else None


def _inside_c(situation: Situation, span: timedelta) -> Floats:
    inside_c = situation.air.between(situation.now - span, situation.now).inside_c
    return inside_c[np.isfinite(inside_c)]


def valid_sample(situation: Situation, settings: AdviceSettings) -> MoistureSample | None:
    """After a top-up, or days on which the house looked empty, wet grain may still be there, and so may wetter."""
    sample, history = last_sample(situation.log, situation.now), situation.history
    if sample is None or situation.now - sample.time > settings.max_moisture_age_days * DAY:
        return None
    empty_on = [history.day(index) for index in np.flatnonzero(situation.empty_days)[-1:]] if history else []
    looked_empty = any(sample.time.astimezone(situation.zone).date() < day for day in empty_on)
    is_dry = sample.moisture_pct <= safe_moisture_pct(situation.facts)
    return None if is_dry and (looked_empty or loadings_since(sample, situation.log)) else sample
