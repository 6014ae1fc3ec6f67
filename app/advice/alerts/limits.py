"""Alerts about the state of the whole pile: its storage class's limits, condensation and moisture."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np

from app.advice.alerts.evidence import GrainEvidence
from app.advice.alerts.findings import Finding, fields_of, highest, linger, of_kind
from app.advice.conditions import settled
from app.advice.observation import DAY
from app.advice.pile import SAFE_MOISTURE_PCT, class_limits_c, point_limit_code
from app.advice.reasons import Reason
from app.advice.rules.modes import ANTI_CONDENSATION, DRYING
from app.grain.arrays import Flags, Floats
from app.grain.field_forecast import FieldForecast

LINGER_DAYS = 3
RELEASE_C = 1.0  # how far inside its limit a value must be before the days above begin to count
WET_EXCESS_PCT = 1.0


def storage_limit(evidence: GrainEvidence, open_findings: Sequence[Finding]) -> list[Finding]:
    pile, buried_c, filled = evidence.pile, evidence.buried_c, evidence.seen.hottest_is_filled
    hottest = highest(buried_c, np.isfinite(buried_c))
    finding = partial(Finding, key="storage_limit", kind="storage_limit", severity="warning")
    for reason in pile.storage_limits_passed(float(buried_c[hottest]), filled=filled):
        return [finding(reason=reason, **({} if reason.code == "mean_over_limit" else fields_of(hottest)))]
    limits_c = class_limits_c(pile.facts)
    if limits_c is None:
        return []
    held = []
    for old in of_kind(open_findings, "storage_limit"):
        if old.row is None:
            reason, where = Reason.of("mean_over_limit", grain_c=pile.mean_c, limit_c=limits_c[0]), {}
        else:
            reason = Reason.of(point_limit_code(filled), grain_c=float(buried_c[hottest]), limit_c=limits_c[1])
            where = fields_of(hottest)
        held.append(finding(reason=reason, remark=Reason.of("back_within_limit"), clear_since=old.clear_since, **where))
    return _release(
        evidence, held, pile.storage_excess_c(buried_c[None], np.isfinite(buried_c), evidence.situation.geometry)
    )


def storage_limit_ahead(evidence: GrainEvidence, open_findings: Sequence[Finding]) -> list[Finding]:
    """A limit that is forecast to be passed, unless one is already."""
    situation, limits_c = evidence.situation, class_limits_c(evidence.pile.facts)
    if limits_c is None or storage_limit(evidence, open_findings):
        return []
    forecast = situation.forecast
    ahead_c: Floats = np.empty((0, 2))
    if forecast and (in_grain := _forecast_in_grain(evidence, forecast)).any():
        passed = max((evidence.scan_time.astimezone(situation.zone).date() - forecast.origin).days, 0)
        ahead_c = evidence.pile.storage_excess_c(forecast.sensors_c[passed:], in_grain, situation.geometry)
        for day, is_point in np.argwhere(ahead_c > 0)[:1].tolist():
            hottest = highest(forecast.sensors_c[passed + day], in_grain)
            code, where = ("point_limit_ahead", fields_of(hottest)) if is_point else ("mean_limit_ahead", {})
            since = (forecast.origin + timedelta(days=passed + day + 1)).isoformat()
            named = situation.geometry.place(hottest) if is_point else {}
            reason = Reason.of(code, limit_c=limits_c[is_point], since=since, **named)
            key = "storage_limit_forecast"
            return [Finding(key=key, kind="storage_limit_forecast", severity="info", reason=reason, **where)]
    held = of_kind(open_findings, "storage_limit_forecast")
    if ahead_c.size:
        held = [old.model_copy(update={"reason": Reason.of("limit_no_longer_ahead")}) for old in held]
    return _release(evidence, held, ahead_c)


def condensation(evidence: GrainEvidence, open_findings: Sequence[Finding]) -> list[Finding]:
    """The risk comes and goes with each cold spell, so an open alert is judged by a wider margin."""
    old, settings = of_kind(open_findings, "condensation"), evidence.advice_settings
    if evidence.situation.now - evidence.scan_time > settings.max_grain_age_days * DAY:
        return old  # today's headspace says nothing about grain that was last seen long ago
    if old:
        settings = settings.model_copy(update={"condensation_margin_c": settings.condensation_margin_c + 2 * RELEASE_C})
    risk = ANTI_CONDENSATION.need(evidence.pile, False, settings)
    if risk.met:
        return [Finding(key="condensation", kind="condensation", severity="warning", reason=risk.reason)]
    eased = {"reason": Reason.of("condensation_eased", surface_c=evidence.pile.surface_c)}
    held = (finding.model_copy(update=eased) for finding in old)
    return [kept for finding in held for kept in linger(finding, evidence.scan_times, 2 * LINGER_DAYS)]


def wet_grain(evidence: GrainEvidence, open_findings: Sequence[Finding]) -> list[Finding]:
    """Only a drier sample closes it, not the last one growing old."""
    old, pile = of_kind(open_findings, "wet_grain"), evidence.pile
    if not (pile.facts.grain or pile.facts.safe_moisture_pct):  # whatever it is, no grain is safe above this
        facts = pile.facts.model_copy(update={"safe_moisture_pct": max(SAFE_MOISTURE_PCT.values())})
        pile = replace(pile, facts=facts)
    excess = DRYING.need(pile, False, evidence.advice_settings)
    if excess.margin is None:
        return old
    wet = excess.margin > (0 if old else WET_EXCESS_PCT)
    return [Finding(key="wet_grain", kind="wet_grain", severity="warning", reason=excess.reason)] if wet else []


def _forecast_in_grain(evidence: GrainEvidence, forecast: FieldForecast) -> Flags:
    """The buried sensors that the forecast covers: one may have been fitted since it was made."""
    buried = np.isfinite(evidence.buried_c)
    same_grid = forecast.sensors_c.shape[1:] == buried.shape
    return buried & np.isfinite(forecast.sensors_c[0]) if same_grid else np.zeros_like(buried)


def _release(evidence: GrainEvidence, old: list[Finding], excess_c: Floats) -> list[Finding]:
    if settled(float(excess_c.max(initial=-np.inf))) > -RELEASE_C:
        return [finding.model_copy(update={"clear_since": None}) for finding in old]
    return [kept for finding in old for kept in linger(finding, evidence.scan_times, LINGER_DAYS)]
