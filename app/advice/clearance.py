"""The one rule for whether a house may be opened now. Whatever is not known to be safe refuses.

The hourly job calls it, and so does every reader once anything has changed since (app/service/standing_advice.py).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from app.advice.gas import Gas, gas_in
from app.advice.observation import DAY, HOUR, RAIN_COUNTS_FOR, Observation
from app.advice.reading_doubts import newest_air_rejected
from app.advice.reasons import Reason
from app.advice.rules.permits import rain_guard
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.grain.clock import to_datetime, wall_time
from app.grain.log import HANDLED, Handling, Period, UnconfirmedSealing
from app.grain.quality.air import check_air
from app.grain.quality.scans import CheckedScans
from app.grain.unloading import SURE_SCANS, rests_on_freed_sensors

FIRE_C = 60.0
CLOCK_SLACK = HOUR
SCAN_LASTS = timedelta(minutes=10)  # rows this close together are parts of one scan


class Inspections(NamedTuple):
    reasons: Sequence[Reason]  # what was found, and when
    of_all: bool  # every heating place has been looked at, and has not heated further
    found_insects: bool  # and the house has not been under gas since


NOT_INSPECTED = Inspections((), of_all=False, found_insects=False)


@dataclass(frozen=True)
class Clearance:
    """The refusals, by their cause."""

    fire: list[Reason]
    gas: Gas
    unconfirmed: list[Reason]  # the job has not vouched for this advice
    grain: list[Reason]  # its state is unknown or in doubt
    empty: list[Reason]
    air: list[Reason]  # the weather, or another matter of the hour, is unknown or in doubt
    rain: list[Reason]
    heating: list[Reason]  # calls for an inspection, which has to wait while there may be gas
    inspected: Inspections  # of that heating
    closes_at: datetime | None  # the start of the next logged period that keeps the fans off
    handling: list[Reason]  # those of `grain` that say that it is coming in or going out
    holds_until: datetime | None  # when time alone next changes any of this

    @property
    def of_the_house(self) -> list[Reason]:
        """The refusals that hold in any weather, gravest first."""
        untested = [Reason.of("test_air_first")] if self.heating and self.gas.lingering else []
        return [*self.fire, *self.gas.sealed, *self.gas.doubts, *self.unconfirmed, *untested, *self.grain, *self.empty]

    @property
    def refusals(self) -> list[Reason]:
        return [*self.of_the_house, *self.air, *self.rain]


def clearance(
    situation: Situation,
    seen: Observation,
    settings: AdviceSettings,
    *,
    fires: Sequence[Reason] = (),
    heating: Sequence[Reason] = (),
    inspected: Inspections = NOT_INSPECTED,
    unconfirmed: Sequence[Reason] = (),
) -> Clearance:
    """`fires` and `heating` are the reasons of the alerts of those kinds."""
    closes_at = min((p.start for p in situation.closures_ahead if p.start > situation.now), default=None)
    return Clearance(
        fire=list(fires) or _fire_in_newest_scan(situation, settings),
        gas=gas_in(situation),
        unconfirmed=list(unconfirmed),
        grain=_grain_doubts(situation, seen, settings),
        empty=[Reason.of("empty_house")] if situation.empty_days[-1] else [],
        air=_air_doubts(situation, seen, settings),
        rain=[guard.reason for guard in rain_guard(seen.air)] if seen.air else [],
        heating=list(heating),
        inspected=inspected,
        closes_at=closes_at,
        handling=_handling_now(situation),
        holds_until=_next_change(situation, seen, closes_at, settings),
    )


def unreadable_readings(situation: Situation, seen: Observation, settings: AdviceSettings) -> dict[str, Reason]:
    """By kind: recent rows that could not be read, and that no later reading has made up for."""
    rain_times = situation.air.times[np.isfinite(situation.air.precipitation_mm)]
    air_life = settings.max_air_age_h * HOUR
    last_read_and_life = {
        "scan": (seen.scan_time and seen.scan_time + SCAN_LASTS, settings.max_grain_age_days * DAY),
        "air": (seen.air_time and seen.air_time + timedelta(seconds=1), air_life),
        "precipitation": (to_datetime(rain_times[-1]) if len(rain_times) else None, air_life),
    }
    found = {}
    for report in situation.unreadable:
        if report.kind in last_read_and_life:
            last_read, life = last_read_and_life[report.kind]
            if report.time >= (last_read or report.time) and situation.now - report.time <= life:
                time = wall_time(report.time, situation.zone)
                found[report.kind] = Reason.of(f"{report.kind}_unreadable", time=time)
    return found


def unreadable_handling(situation: Situation) -> list[Reason]:
    sources = dict.fromkeys(report.source for report in situation.unreadable if report.kind in HANDLED)
    return [Reason.of("handling_in_doubt", source=source) for source in sources]


def _handling_now(situation: Situation) -> list[Reason]:
    going_on = (entry for entry in situation.log if isinstance(entry, Handling) and entry.covers(situation.now))
    return [Reason.of(each.kind, since=situation.local_day(each.start)) for each in going_on]


def _grain_doubts(situation: Situation, seen: Observation, settings: AdviceSettings) -> list[Reason]:
    now, handlings = situation.now, [entry for entry in situation.log if isinstance(entry, Handling)]
    doubts = _handling_now(situation)
    for scans in _recent_scans(situation, settings):
        doubts += _leap(situation, scans)
    if seen.scan_time is None or situation.history is None:
        doubts.append(Reason.of("no_grain_readings"))
    elif (age_days := (now - seen.scan_time) / DAY) > settings.max_grain_age_days:
        doubts.append(Reason.of("stale_grain", age_days=age_days, limit_days=settings.max_grain_age_days))
    elif any(each.end and seen.scan_time < each.end <= now for each in handlings):
        doubts.append(Reason.of("scan_predates_handling"))
    elif _level_is_unknown(situation, seen):
        doubts.append(Reason.of("level_unknown", scans=SURE_SCANS))
    if unreadable := unreadable_readings(situation, seen, settings).get("scan"):
        doubts.append(unreadable)
    return [*doubts, *unreadable_handling(situation), *situation.reading_doubts.lasting]


def _level_is_unknown(situation: Situation, seen: Observation) -> bool:
    history, buried_c = situation.history, seen.buried_c
    if history is None or buried_c is None or situation.empty_days[-1]:
        return False
    return rests_on_freed_sensors(history, situation.unloadings, buried_c)


def _air_doubts(situation: Situation, seen: Observation, settings: AdviceSettings) -> list[Reason]:
    doubts = []
    if seen.air_time is None:
        doubts.append(Reason.of("no_air_readings"))
    elif seen.air is None:
        age_h = (situation.now - seen.air_time) / HOUR
        doubts.append(Reason.of("stale_air", age_h=age_h, limit_h=settings.max_air_age_h))
    elif situation.air_stamped_ahead > CLOCK_SLACK:  # it passes for the present air, but was measured long ago
        doubts.append(Reason.of("air_clock_ahead", ahead_h=situation.air_stamped_ahead / HOUR))
    doubts += [reason for kind, reason in unreadable_readings(situation, seen, settings).items() if kind != "scan"]
    if seen.air and seen.air_time and not seen.air.precipitation_mm:
        lately = [time for time in situation.rain_times if time >= seen.air_time - RAIN_COUNTS_FOR]
        doubts += [Reason.of("rain_disputed", time=wall_time(max(lately), situation.zone))] if lately else []
    if (early := situation.early_air) is not None and newest_air_rejected(early, check_air(early)):
        doubts += [] if situation.reading_doubts.of_this_air else [Reason.of("air_rejected")]
    return [*doubts, *situation.reading_doubts.of_this_air, *situation.news.other_doubts]


def _recent_scans(situation: Situation, settings: AdviceSettings) -> list[CheckedScans]:
    recent = situation.scans.between(situation.now - settings.max_grain_age_days * DAY, situation.now)
    return [scans for scans in (recent, situation.early_scans) if scans]


def _leap(situation: Situation, scans: CheckedScans) -> list[Reason]:
    """A leap past 60 °C is more often a fault than a fire, but the fans wait for the reading that tells."""
    if scans.leapt_to_heat is None or not scans.leapt_to_heat.any():
        return []
    hottest, reading_c = scans.select(scans.leapt_to_heat).highest_rise()
    return [Reason.of("sudden_rise", reading_c=reading_c, **situation.geometry.place(hottest))]


def _fire_in_newest_scan(situation: Situation, settings: AdviceSettings) -> list[Reason]:
    """So that the fans never wait for an alert to be opened."""
    for scans in _recent_scans(situation, settings):
        field_c = np.nan_to_num(scans.temperatures_c[-1])
        if field_c.max() >= FIRE_C:
            row, column, layer = map(int, np.unravel_index(field_c.argmax(), field_c.shape))
            place = situation.geometry.place((row, column, layer))
            return [Reason.of("possible_fire", **place, temperature_c=float(field_c.max()))]
    return []


def _next_change(
    situation: Situation, seen: Observation, closes_at: datetime | None, settings: AdviceSettings
) -> datetime | None:
    periods = [entry for entry in situation.log if isinstance(entry, Period)]
    moments = [
        closes_at,
        seen.air_time and seen.air_time + settings.max_air_age_h * HOUR,
        seen.scan_time and seen.scan_time + settings.max_grain_age_days * DAY,
        situation.news.sources_fresh_until,
        _allotment_turns(situation),
        *(entry.end for _, entry in situation.news.namesakes),
        *(period.planned_end if isinstance(period, UnconfirmedSealing) else period.end for period in periods),
    ]
    return min((moment for moment in moments if moment and moment >= situation.now), default=None)


def _allotment_turns(situation: Situation) -> datetime | None:
    """When the hours that the depot has allotted next begin or end."""
    edges = (hour + part * HOUR for hour in situation.news.allotted_hours or () for part in (0, 1))
    is_allotted = situation.is_allotted(situation.now)
    return next((edge for edge in edges if edge > situation.now and situation.is_allotted(edge) != is_allotted), None)
