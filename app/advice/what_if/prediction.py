"""Answers a what-if from a warehouse's assessment: the twin's outcome, its cost, and what it rests on."""

from collections.abc import Sequence
from datetime import datetime

from app.advice.assess import Assessment
from app.advice.demand.index import DemandSettings
from app.advice.observation import DAY, HOUR
from app.advice.reasons import Reason
from app.advice.what_if.air_ahead import WeatherBasis, air_ahead, hours_without_air
from app.advice.what_if.answer import FanSpan, LayerCourse, WhatIf
from app.advice.what_if.month_ahead import month_ahead
from app.advice.what_if.objections import objections
from app.advice.what_if.old_scan import widened_for_old_scan
from app.errors import InputError, TooFewReadingsError
from app.grain.arrays import Floats
from app.grain.clock import wall_time
from app.twin.house import FanHours, to_hours, to_moment
from app.twin.sensors import NO_SCAN_OF_GRAIN
from app.twin.state import Twin
from app.twin.what_if import Outcome, what_if
from app.wording.messages import Message

Spans = list[tuple[datetime, datetime]]


def predict(
    assessment: Assessment,
    asked: Sequence[FanSpan] | None,
    demand_settings: DemandSettings,
    *,
    weather_is_given: bool,
    slow_fans: bool,
) -> WhatIf:
    """Without hours asked for, those of the fan plan, with its set of fans."""
    situation, twin, pile = assessment.situation, assessment.twin, assessment.seen.pile
    if twin is None or pile is None:
        cause = Message("looks_empty", "the house looks empty") if situation.empty_days[-1] else NO_SCAN_OF_GRAIN
        raise TooFewReadingsError(Message("nothing_to_predict", "nothing can be predicted: {cause}", cause=cause))
    fans = _hours_ahead(assessment, asked)
    if asked is None:
        slow_fans = any(window.fans == "slow" for window in assessment.fan_plan.windows)
    if (airflow_share := situation.facts.slow_fan_share if slow_fans else 1.0) is None:
        raise InputError(
            Message("slow_fans_unknown", "for the slow fans, set both fan_airflow_m3_h and slow_fan_airflow_m3_h")
        )
    basis, weather = air_ahead(situation, weather_is_given)
    fan_hours = sum((end - start) / HOUR for start, end in fans)
    unknown_h = hours_without_air(weather, fans) if fans and basis != "recent_air" else 0
    if basis == "given" and fans and unknown_h >= fan_hours:
        raise InputError(
            Message("fan_hours_without_weather", "the weather has no outside temperature for the fan hours")
        )
    pauses = not twin.knows_its_pace and any(end - start > DAY for start, end in fans)
    outcome = what_if(twin, fans, weather, pauses=pauses, forecast=basis != "given", airflow_share=airflow_share)
    outcome = widened_for_old_scan(outcome, twin)
    month = month_ahead(assessment, pile, outcome, demand_settings)

    water, facts = outcome.water_loss_t, situation.facts
    power_kw, prices = facts.slow_fan_power_kw if slow_fans else facts.fan_power_kw, situation.prices
    energy_kwh = power_kw and power_kw * fan_hours
    electricity_cost = water_cost = None
    if power_kw:
        electricity_cost = _rounded(sum(prices.electricity_cost(power_kw, *span, situation.zone) for span in fans))
    if water and facts.tonnes and twin.moisture_pct:
        water_cost = round(prices.water_cost(water.value, facts.tonnes, twin.moisture_pct, pile.safe_moisture_pct), 2)
    lacking = {
        "grain_assumed": facts.grain,
        "missing_tonnes": facts.tonnes,
        "missing_airflow": facts.fan_airflow_m3_h,
        "missing_fan_power": power_kw,
        "missing_sample": twin.sample,
        "missing_forecast": month,
    }
    return WhatIf(
        time=situation.now,
        gas_warning=assessment.advice.gas_warning,
        fans=[FanSpan(start=start, end=end) for start, end in fans],
        slow_fans=slow_fans,
        weather=basis,
        fan_hours=round(fan_hours, 2),
        cooling_c=_rounded(outcome.cooling_c.value),
        cooling_band_c=(_rounded(outcome.cooling_c.low), _rounded(outcome.cooling_c.high)),
        water_loss_t=water and _rounded(water.value),
        water_loss_band_t=water and (_rounded(water.low), _rounded(water.high)),
        energy_kwh=energy_kwh and round(energy_kwh, 1),
        electricity_cost=electricity_cost,
        water_cost=water_cost,
        cost=None if electricity_cost is None or water_cost is None else _rounded(electricity_cost + water_cost),
        currency=prices.currency,
        objections=objections(assessment, pile, fans, weather, outcome),
        reasons=_assumptions(assessment, twin, fans, basis, unknown_h, pauses),
        missing=[Reason.of(code) for code, known in lacking.items() if known is None],
        month=month,
        times=[situation.now + hour * HOUR for hour in range(len(outcome.times))],
        layers=[_layer(outcome, index) for index in range(len(outcome.in_air))],
    )


def _hours_ahead(assessment: Assessment, asked: Sequence[FanSpan] | None) -> Spans:
    """In order, joined where they overlap, and cut at the present."""
    now = assessment.situation.now
    if asked is None:
        return [(window.start, window.end) for window in assessment.fan_plan.windows]
    for span in asked:
        start, end, moment = (wall_time(each, assessment.situation.zone) for each in (span.start, span.end, now))
        if span.end <= span.start:
            raise InputError(
                Message(
                    "fan_hours_backwards",
                    "the fan hours from {start} must end after they start, not at {end}",
                    start=start,
                    end=end,
                )
            )
        if span.end <= now:
            raise InputError(
                Message(
                    "fan_hours_over",
                    "the fan hours from {start} to {end} are over by {now}, when the what-if starts",
                    start=start,
                    end=end,
                    now=moment,
                )
            )
    schedule = FanHours([(to_hours(max(span.start, now)), to_hours(span.end)) for span in asked])
    return [(to_moment(start_h), to_moment(end_h)) for start_h, end_h in schedule.spans]


def _assumptions(
    assessment: Assessment, twin: Twin, fans: Spans, basis: WeatherBasis, unknown_h: int, pauses: bool
) -> list[Reason]:
    if not fans:
        return [reason for reason in assessment.fan_plan.reasons if reason not in assessment.clearance.of_the_house]
    applies = {
        "no_go_ahead": True,
        "airflow_assumed": twin.fans.known_from == "assumption",
        "pauses_assumed": pauses,
        "weather_from_recent_air": basis == "recent_air",
        "water_unchecked": twin.sample is not None,
    }
    reasons = [Reason.of(code) for code, holds in applies.items() if holds]
    reasons += assessment.situation.weather_credit if basis == "forecast" else []
    return reasons + ([Reason.of("hours_without_air", hours=unknown_h)] if unknown_h else [])


def _layer(outcome: Outcome, index: int) -> LayerCourse:
    def series(values: Floats) -> list[float]:
        rounded: list[float] = (values[:, index].astype(float).round(2) + 0.0).tolist()
        return rounded

    temperature, moisture = outcome.temperature_c, outcome.moisture_pct
    return LayerCourse(
        layer=index + 1,
        in_air=bool(outcome.in_air[index]),
        temperature_c=series(temperature.value),
        temperature_low_c=series(temperature.low),
        temperature_high_c=series(temperature.high),
        without_fans_c=series(outcome.without_fans_c),
        moisture_pct=moisture and series(moisture.value),
        moisture_low_pct=moisture and series(moisture.low),
        moisture_high_pct=moisture and series(moisture.high),
    )


def _rounded(value: float) -> float:
    return round(value, 2) + 0.0
