"""What a fan schedule would do, from now or from a past moment. It stores nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import sqlalchemy as sa

from app.advice.assess import Memory
from app.advice.situation import Situation
from app.advice.what_if.air_ahead import believed_weather
from app.advice.what_if.answer import FanSpan, WhatIf
from app.advice.what_if.prediction import predict
from app.errors import InputError
from app.grain.readings import AirReadings
from app.service.assessment import Inputs, assess_inputs, load_live_inputs
from app.service.depot import Depot
from app.service.situations import load_situation
from app.service.summaries import is_stale
from app.service.twin_learning import with_earlier_runs
from app.store.results.forecasts import IssuedForecast, current_forecast
from app.wording.messages import Message

MOST_SPANS = 500


def what_if(
    depot: Depot,
    warehouse_id: str,
    fans: Sequence[FanSpan] | None,
    weather: AirReadings | None = None,
    as_of: datetime | None = None,
    make_forecast: Callable[[datetime], IssuedForecast | None] | None = None,
    *,
    slow_fans: bool = False,
) -> WhatIf:
    """`make_forecast` is asked if no recent forecast is stored; the API has none, since it loads no network."""
    now = datetime.now(UTC).replace(microsecond=0)
    if as_of and as_of > now:
        raise InputError(Message("what_if_in_future", "a what-if starts now or at a past moment"))
    if fans and len(fans) > MOST_SPANS:
        raise InputError(
            Message("too_many_spans", "a what-if takes at most {limit} spans of fan hours", limit=MOST_SPANS)
        )
    with depot.store.read() as connection:
        inputs = (_past_inputs if as_of else load_live_inputs)(depot, connection, warehouse_id, as_of or now)
        situation = with_earlier_runs(depot, connection, warehouse_id, inputs.situation)
    if weather is not None:
        situation = replace(situation, weather=believed_weather(weather, situation.now))
    if make_forecast and not _has_recent_forecast(depot, situation) and (issued := make_forecast(situation.now)):
        situation = replace(situation, forecast=issued.field, demand=issued.demand)
    assessment, _ = assess_inputs(depot, replace(inputs, situation=situation), by="reader" if fans else "job")
    return predict(assessment, fans, depot.settings.vdi, weather_is_given=weather is not None, slow_fans=slow_fans)


def _past_inputs(depot: Depot, connection: sa.Connection, warehouse_id: str, as_of: datetime) -> Inputs:
    issued = current_forecast(connection, warehouse_id, depot.day(as_of))
    known = issued if issued and issued.label.issued_at <= as_of else None
    return Inputs(warehouse_id, load_situation(depot, connection, warehouse_id, as_of, known), Memory())


def _has_recent_forecast(depot: Depot, situation: Situation) -> bool:
    return situation.forecast is not None and not is_stale(depot, situation.forecast.origin, depot.day(situation.now))
