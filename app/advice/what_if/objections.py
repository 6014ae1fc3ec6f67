"""Why the fans may not run in the hours that a what-if was asked about."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from app.advice.assess import Assessment
from app.advice.observation import HOUR
from app.advice.pile import Air, Pile
from app.advice.plan.hourly_air import forecast_air
from app.advice.reasons import Reason
from app.advice.rules.modes import COOLING, MODES, PILE_MODES
from app.grain.clock import wall_time
from app.grain.readings import AirReadings
from app.twin.house import FanHours, to_hours
from app.twin.what_if import Outcome


def objections(
    assessment: Assessment,
    pile: Pile,
    fans: Sequence[tuple[datetime, datetime]],
    weather: AirReadings,
    outcome: Outcome,
) -> list[Reason]:
    """Dangers and what keeps this house closed in any weather; then what speaks against the hours themselves."""
    clearance, inspection = assessment.clearance, []
    if assessment.advice.action == "inspect" and not clearance.fire:
        inspection = [*clearance.heating, Reason.of("inspect_first")]
    reasons = [*clearance.fire, *clearance.gas.warnings, *clearance.of_the_house, *inspection]
    bars = assessment.summer.bars_beside(assessment.advice.equipment)
    reasons += [bars[COOLING.name]] if COOLING.name in bars else []
    reasons += [*_hours_refused(assessment, pile, fans, weather, outcome), *_wetted_layer(pile, outcome)]
    return [reason for place, reason in enumerate(reasons) if reason not in reasons[:place]]


def _hours_refused(
    assessment: Assessment,
    pile: Pile,
    fans: Sequence[tuple[datetime, datetime]],
    weather: AirReadings,
    outcome: Outcome,
) -> list[Reason]:
    """How many, with the cause of the first; and how many cannot be judged."""
    situation, start_h = assessment.situation, to_hours(assessment.situation.now)
    schedule = FanHours([(to_hours(start), to_hours(end)) for start, end in fans])
    changes_c = (outcome.temperature_c.value - outcome.temperature_c.value[0])[:, ~outcome.in_air]
    airs = dict(enumerate(forecast_air(weather, situation.now + HOUR / 2, len(changes_c) - 1)))
    refused, unjudged, running = {}, 0, assessment.advice.fan_run_logged or assessment.advice.action == "keep_running"
    for hour, layers_c in enumerate(changes_c[:-1]):
        was_running, running = running, schedule.between(start_h + hour, start_h + hour + 1) >= 0.5
        if not running:
            continue
        moment, then = situation.now + hour * HOUR, pile.changed_by(float(layers_c.mean()), layers_c.tolist())
        air = airs.get(hour)
        if reason := _closure(assessment, moment) or (air and _limit_passed(assessment, then, air, was_running)):
            refused[moment] = reason
        elif air is None:
            unjudged += 1
    reasons = []
    if first := min(refused, default=None):
        time = wall_time(first, situation.zone)
        reasons = [Reason.of("hours_not_allowed", hours=len(refused), time=time), refused[first]]
    return reasons + ([Reason.of("hours_not_checked", hours=unjudged)] if unjudged else [])


def _wetted_layer(pile: Pile, outcome: Outcome) -> list[Reason]:
    if outcome.moisture_pct is None:
        return []
    before_pct, after_pct = outcome.moisture_pct.value[[0, -1]].round(1)
    wetted = np.flatnonzero(~outcome.in_air & (after_pct > np.maximum(before_pct, pile.safe_moisture_pct) + 0.05))
    if not len(wetted):
        return []
    layer = int(wetted[after_pct[wetted].argmax()])
    values = {"moisture_pct": float(after_pct[layer]), "safe_pct": pile.safe_moisture_pct}
    return [Reason.of("layer_ends_wet", layer=layer + 1, **values)]


def _closure(assessment: Assessment, moment: datetime) -> Reason | None:
    for period in assessment.situation.closures_ahead:
        if period.start < moment + HOUR and (period.end is None or period.end > moment):
            return Reason.of("closure_ahead", since=assessment.situation.local_day(period.start))
    return None


def _limit_passed(assessment: Assessment, pile: Pile, air: Air, running: bool) -> Reason | None:
    """By the limits of the modes that the house needs, or else of cooling."""
    needed = [verdict.mode for verdict in assessment.advice.modes if verdict.needed and verdict.mode in PILE_MODES]
    passed = []
    for mode in needed or [COOLING.name]:
        if MODES[mode].adds_water and (bar := assessment.summer.conditioning_bar):
            passed.append(bar)
            continue
        unmet = [limit for limit in MODES[mode].permits(pile, air, running, assessment.settings) if not limit.met]
        if not unmet:
            return None
        passed.append(unmet[0].reason)
    return passed[0]
