"""From a warehouse's situation to its alerts, its advice and its fan plan, in one pure step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from app.advice.advice import Advice
from app.advice.alerts.detection import find_alerts, of_danger
from app.advice.alerts.evidence import Evidence
from app.advice.alerts.findings import AlertSettings, Finding
from app.advice.clearance import Clearance, Inspections, clearance
from app.advice.decision.fans import Fans, fan_state, recent
from app.advice.decision.holding import depot_busy, is_in_danger, without_power
from app.advice.decision.recommendation import Classify, advise, valid_until
from app.advice.decision.twin_notes import with_twin_notes
from app.advice.decision.wetting import conditioning_bar, follow_wetting, recall_wetting, with_wetting
from app.advice.fan_effects.following import FollowedPile
from app.advice.gas import own_sealings
from app.advice.observation import Observation, observe
from app.advice.plan.fan_plan import FanPlan
from app.advice.plan.planning import Planned, plan_fans
from app.advice.reasons import Reason
from app.advice.rules.modes import MODES, PILE_MODES, fans_of
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.advice.storage_life import storage_life
from app.advice.summer.cold_core import with_summers_target
from app.advice.summer.reports import setpoints
from app.advice.summer.summer import Bars, Summer
from app.grain.facts import FanSetName
from app.twin.state import Twin


@dataclass(frozen=True)
class Memory:
    """What the last assessment left, so that alerts and advice do not flicker."""

    findings: Sequence[Finding] = ()
    advice: Advice | None = None


@dataclass(frozen=True)
class Assessment:
    situation: Situation
    settings: AdviceSettings
    seen: Observation
    findings: list[Finding]
    clearance: Clearance
    advice: Advice
    twin: Twin | None
    summer: Summer
    planned: FanPlan | None = None
    wants_headspace_fans: bool = False  # they may run, if the depot has power for them

    @cached_property
    def fan_plan(self) -> FanPlan:
        """For a reader it is made only when asked for, since it is costly and a list of warehouses does not show it."""
        return self.planned or _plan(self.summer, self.advice, self.twin).plan


def assess(
    situation: Situation,
    memory: Memory,
    advice_settings: AdviceSettings,
    alert_settings: AlertSettings,
    classify: Classify | None = None,
    unconfirmed: Sequence[Reason] = (),
    followed: FollowedPile | None = None,
    *,
    plans: bool = False,
) -> Assessment:
    """`unconfirmed` withholds a go-ahead that the hourly job has not given, or not renewed.

    The job `plans`, and may then hold a go-ahead back for better hours. Readers keep to what it decided, so they get
    the same action and mode with or without `followed`.
    """
    situation, settings = with_summers_target(situation, advice_settings), advice_settings
    seen = observe(situation, settings)
    evidence = Evidence(situation, seen, alert_settings, settings, run=followed.run if followed else None)
    findings = find_alerts(evidence, memory.findings)
    cleared = _clearance(situation, seen, findings, unconfirmed, settings)
    last, fans = memory.advice, fan_state(situation, recent(memory.advice, situation.now), settings)
    twin = followed.twin if followed else None
    wetting = follow_wetting(situation, seen, last, twin, settings) if plans else recall_wetting(seen, last)
    bar = conditioning_bar(wetting, situation, None if plans else last)
    summer = _remembering(Summer(situation, seen, cleared, settings, conditioning_bar=bar), last, fans)

    def advised(bars: Bars | None = None, held: Sequence[Reason] = ()) -> Advice:
        known = situation, seen, cleared
        return with_wetting(
            advise(*known, previous=last, classify=classify, settings=settings, held=held, summer=summer, bars=bars),
            wetting,
        )

    advice, plan = advised(), None
    if plans:
        plan, held = _plan(summer, advice, twin, may_hold=True, running=fans.pile_set)
    else:
        held = [] if is_in_danger(seen, cleared, advice.modes) or not last else last.held
    if held := (held or depot_busy(situation, advice)) if advice.mode in PILE_MODES else []:
        advice = advised(held=held)

    is_for_pile, logged_fans = advice.mode in PILE_MODES, fans.run and fans_of(fans.run.mode)
    equipment = summer.equipment(
        valid_until(situation, cleared),
        pile_fans=logged_fans == "pile" or (is_for_pile and (plans or not setpoints(summer.last_equipment))),
        headspace_fans=logged_fans == "headspace",
        may_start=plans,
    )
    bars = summer.bars_beside(equipment)
    wants_headspace_fans = advice.mode not in ("none", *PILE_MODES, *bars)
    if wants_headspace_fans:
        bars = bars | without_power(situation, advice)
    if bars != summer.bars:
        advice = advised(bars=bars, held=held)
        if busy := depot_busy(situation, advice):  # the pile's fans were the second choice
            advice = advised(bars=bars, held=busy)
        if plan and is_for_pile != (advice.mode in PILE_MODES):
            # The wish stays, or the depot would take back the hour that the fans are waiting for.
            plan = _plan(summer, advice, twin).plan.model_copy(update={"wish": plan.wish})

    advice = advice.model_copy(update={"equipment": equipment, "storage_life": storage_life(situation, seen)})
    advice = _naming_fans(advice, plan, situation)
    if followed:
        advice = with_twin_notes(advice, situation, seen, cleared, followed)
    return Assessment(situation, settings, seen, findings, cleared, advice, twin, summer, plan, wants_headspace_fans)


def _clearance(
    situation: Situation,
    seen: Observation,
    findings: Sequence[Finding],
    unconfirmed: Sequence[Reason],
    settings: AdviceSettings,
) -> Clearance:
    fires, heating = ([finding.reason for finding in of_danger(findings, danger)] for danger in ("fire", "heating"))
    inspected = _inspections(of_danger(findings, "heating"), situation)
    return clearance(
        situation, seen, settings, fires=fires, heating=heating, inspected=inspected, unconfirmed=unconfirmed
    )


def _remembering(summer: Summer, last: Advice | None, fans: Fans) -> Summer:
    if not last:
        return summer
    is_cooling = fans.advised is not None and MODES[fans.advised].lowers_temperature
    return replace(summer, last_equipment=last.equipment, last_sealing=last.sealing, is_cooling=is_cooling)


def _inspections(heating: Sequence[Finding], situation: Situation) -> Inspections:
    def gassed_since(time: datetime) -> bool:
        return any(sealing.start >= time for sealing in own_sealings(situation))

    made = [finding.inspected for finding in heating if finding.inspected]
    return Inspections(
        [reason for each in made for reason in each.reasons],
        of_all=sum(each.at_place and not each.heated_since for each in made) == len(heating),
        found_insects=any(each.finding == "insects" and not gassed_since(each.time) for each in made),
    )


def _plan(
    summer: Summer, advice: Advice, twin: Twin | None, *, may_hold: bool = False, running: FanSetName | None = None
) -> Planned:
    known = summer.situation, summer.seen, summer.clearance, advice, twin, summer.settings
    return plan_fans(*known, may_hold=may_hold, running=running, bars=summer.lasting_bars)


def _naming_fans(advice: Advice, plan: FanPlan | None, situation: Situation) -> Advice:
    """Where there are two sets to choose from."""
    if advice.fans is None or not situation.facts.slow_fan_share:
        return advice
    fans = plan.windows[0].fans if plan and plan.windows else advice.fans
    first, *others = advice.reasons
    return advice.model_copy(update={"fans": fans, "reasons": [first, Reason.of(f"use_{fans}_fans"), *others]})


def follow_alerts(
    situation: Situation,
    open_findings: Sequence[Finding],
    advice_settings: AdviceSettings,
    alert_settings: AlertSettings,
) -> list[Finding]:
    """The alerts alone, to follow them quickly through past days."""
    evidence = Evidence(situation, observe(situation, advice_settings), alert_settings, advice_settings)
    return find_alerts(evidence, open_findings)
