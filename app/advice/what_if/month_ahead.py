"""The forecast with and without a fan schedule: the forecaster's days, plus the change that the twin expects."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

import numpy as np
from pydantic import BaseModel, Field

from app.advice.assess import Assessment
from app.advice.demand.index import DemandSettings, TriggerEvent, forecast_demand, trigger_events
from app.advice.observation import HOUR
from app.advice.pile import Pile, class_limits_c
from app.advice.situation import Situation
from app.grain.arrays import Floats
from app.grain.daily import DAILY_SCAN_HOUR
from app.grain.field_forecast import FieldForecast
from app.grain.places.blocks import VARIANCE, block_states
from app.twin.what_if import Outcome


class Course(BaseModel):
    mean_c: list[float] = Field(description="Of the buried sensors, by day; like the next")
    hottest_c: list[float]
    events: list[TriggerEvent]
    storage_limit_day: date | None = Field(description="The first day over a limit of the storage class, if any")


class MonthAhead(BaseModel):
    days: list[date]
    without_fans: Course
    with_fans: Course
    events_removed: list[TriggerEvent] = Field(description="With the fans, their block triggers on none of their days")


def month_ahead(
    assessment: Assessment, pile: Pile, outcome: Outcome, demand_settings: DemandSettings
) -> MonthAhead | None:
    """None without a forecast that is as fresh as a scan has to be."""
    situation, settings = assessment.situation, assessment.settings
    forecast, history, today = situation.forecast, situation.history, situation.now.astimezone(situation.zone).date()
    if not (forecast and history) or (today - forecast.origin).days > settings.max_grain_age_days:
        return None
    in_grain = situation.buried & np.isfinite(forecast.sensors_c[0])
    if forecast.origin < history.first_day or not in_grain.any():
        return None
    days = [forecast.origin + timedelta(days=lead + 1) for lead in range(len(forecast.sensors_c))]
    passed = sum(day < today for day in days)

    def course(field: FieldForecast) -> Course:
        sensors_c = field.sensors_c[passed:, in_grain].astype(np.float64)
        mean_c = situation.geometry.mean(field.sensors_c[passed:].astype(np.float64), in_grain)
        over = []
        if class_limits_c(pile.facts):
            excess_c = pile.storage_excess_c(field.sensors_c[passed:], in_grain, situation.geometry)
            over = np.flatnonzero((excess_c > 0).any(1)).tolist()
        events = trigger_events(forecast_demand(history, field, demand_settings), field.origin)
        return Course(
            mean_c=mean_c.round(2).tolist(),
            hottest_c=sensors_c.max(1).round(2).tolist(),
            events=[event for event in events if event.last_day >= today],
            storage_limit_day=days[passed + over[0]] if over else None,
        )

    if assessment.advice.run and (scanned_c := assessment.seen.buried_c) is not None:
        # The forecast knows nothing of what the fans have done since its origin.
        at_origin_c = history.filled_c[: (forecast.origin - history.first_day).days + 1][-1]
        lead = min(max((history.last_day - forecast.origin).days, 0), len(days))
        forecast = _moved(forecast, np.nan_to_num(scanned_c - (forecast.sensors_c[lead - 1] if lead else at_origin_c)))
    without, with_fans = course(forecast), course(_moved(forecast, _change_by_day_c(days, situation, outcome)))
    removed = [event for event in without.events if not any(_overlap(event, other) for other in with_fans.events)]
    return MonthAhead(days=days[passed:], without_fans=without, with_fans=with_fans, events_removed=removed)


def _change_by_day_c(days: list[date], situation: Situation, outcome: Outcome) -> Floats:
    scan_times = [datetime.combine(day, time(DAILY_SCAN_HOUR), situation.zone) for day in days]
    hours = np.clip([round((moment - situation.now) / HOUR) for moment in scan_times], 0, len(outcome.times) - 1)
    return np.asarray(outcome.sensor_change_c[hours])


def _moved(forecast: FieldForecast, change_c: Floats) -> FieldForecast:
    sensors_c, covered = forecast.sensors_c + change_c, forecast.geometry
    states = forecast.states + (block_states(sensors_c, covered) - block_states(forecast.sensors_c, covered))
    states[..., VARIANCE] = states[..., VARIANCE].clip(min=0)
    return replace(forecast, sensors_c=sensors_c, states=states)


def _overlap(one: TriggerEvent, other: TriggerEvent) -> bool:
    return one.block == other.block and one.first_day <= other.last_day and other.first_day <= one.last_day
