"""The few figures that show a warehouse's state at a glance."""

from datetime import date, timedelta

import numpy as np

from app.advice.assess import Assessment
from app.advice.reasons import Reason
from app.advice.situation import Situation
from app.forecast.history_limits import MIN_HISTORY_DAYS
from app.grain.daily import usable
from app.grain.quality.coverage import coverage
from app.rounding import rounded
from app.service.depot import Depot
from app.store.results.advice import ForecastStatus, Summary

WEEK_DAYS = 7


def summarise(depot: Depot, situation: Situation, assessment: Assessment) -> Summary:
    seen, advice, history, scans = assessment.seen, assessment.advice, situation.history, situation.scans
    hottest_c = trend_c_per_week = None
    if history and advice.grain_c is not None:
        hottest_c = _hottest_measured_c(situation)
        trend_c_per_week = situation.week_change_c
    last_week = scans.select(scans.times >= scans.times[-1:] - np.timedelta64(WEEK_DAYS, "D"))
    return Summary(
        time=advice.time,
        action=advice.action,
        mode=advice.mode,
        why=advice.reasons[0],
        valid_until=advice.valid_until,
        gas_warning=advice.gas_warning,
        mean_c=advice.grain_c,
        hottest_c=hottest_c,
        trend_c_per_week=trend_c_per_week,
        last_scan=seen.scan_time,
        last_air=seen.air_time,
        grid=scans.grid if len(scans) else None,
        good_share=coverage(last_week).good_share,
        forecast=_forecast_status(depot, situation),
        equipment=[each.model_copy(update={"reasons": each.reasons[:1]}) for each in advice.equipment],
        life=advice.storage_life.whole if advice.storage_life else None,
    )


def is_stale(depot: Depot, origin: date, today: date) -> bool:
    return today - origin > timedelta(days=depot.settings.advice.max_grain_age_days)


def _hottest_measured_c(situation: Situation) -> float | None:
    """In the grain, in the last usable scan. A filled value is never the hottest, since nobody read it."""
    scan_c = situation.scans.temperatures_c[np.flatnonzero(usable(situation.scans))[-1]]
    read_c = scan_c[situation.buried & np.isfinite(scan_c)]
    return rounded(float(read_c.max()), 2) if read_c.size else None


def _forecast_status(depot: Depot, situation: Situation) -> ForecastStatus:
    origin = situation.forecast.origin if situation.forecast else None
    days = len(situation.history) if situation.history else 0
    if situation.empty_days[-1]:
        return ForecastStatus(state="empty", origin=origin, reason=Reason.of("empty_house"))
    if origin is None and days < MIN_HISTORY_DAYS:
        reason = Reason.of("too_few_readings", days=days, needed_days=MIN_HISTORY_DAYS)
        return ForecastStatus(state="too_few_readings", origin=None, reason=reason)
    if origin is None:
        return ForecastStatus(state="missing", origin=None, reason=Reason.of("forecast_not_made"))
    if is_stale(depot, origin, depot.day(situation.now)):
        return ForecastStatus(state="stale", origin=origin, reason=Reason.of("stale_forecast", since=str(origin)))
    return ForecastStatus(state="fresh", origin=origin, reason=None)
