"""Joins demand, storage limits and what the air allows into one answer."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime

from app.advice.advice import ADVICE_LIFE, Advice
from app.advice.clearance import Clearance
from app.advice.conditions import refused
from app.advice.decision.actions import Case, decide
from app.advice.decision.concerns import block_concerns, demand_reasons, events_ahead
from app.advice.decision.fans import Fans, fan_state, recent, restart_guards
from app.advice.decision.holding import is_in_danger, is_over_storage_limit
from app.advice.decision.season import in_summer_words, season_view
from app.advice.observation import DAY, Observation, mode_input
from app.advice.pile import Air
from app.advice.reasons import Reason
from app.advice.rules.modes import MODES, PILE_MODES
from app.advice.rules.permits import cold_air_caution
from app.advice.rules.verdicts import ModeVerdict, permit_of
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.advice.summer.summer import Bars, Summer
from app.classifier.inputs import CLASSES, ModeInput
from app.grain.log import Mode
from app.rounding import rounded

Classify = Callable[[ModeInput], Mapping[str, float]]
DONE_INSIDE = ("sample", "rake_surface")  # remedies for which somebody enters the house


def advise(
    situation: Situation,
    seen: Observation,
    clearance: Clearance,
    *,
    previous: Advice | None,
    classify: Classify | None,
    settings: AdviceSettings,
    held: Sequence[Reason] = (),
    summer: Summer | None = None,
    bars: Bars | None = None,
) -> Advice:
    """`held` keeps the pile's fans off, whatever the rules allow. `bars` rule modes out; by default, the summer's."""
    now = situation.now
    previous = recent(previous, now)
    last_action = previous.action if previous else None
    fans = fan_state(situation, previous, settings)
    summer = summer or Summer(situation, seen, clearance, settings)
    bars = summer.bars if bars is None else bars
    verdicts = _verdicts(situation, seen, fans, clearance, bars, settings)
    pile, buried_c, events = None if clearance.empty else seen.pile, seen.buried_c, events_ahead(situation, settings)

    notes, probabilities = [], {}
    if classify and pile and buried_c is not None and seen.air:
        levels_c = situation.geometry.to_levels(buried_c)
        example = mode_input(pile, levels_c, seen.air, fans.running, settings, seen.headspace_rh_pct)
        probabilities = _believable(classify(example))
        notes += [] if probabilities else [Reason.of("classifier_unusable")]
    candidates = [v.mode for v in verdicts.values() if v.needed and v.allowed]
    if held:  # a go-ahead for other fans must not be read as one for those that are to stop
        candidates = [] if fans.through_pile else [mode for mode in candidates if mode not in PILE_MODES]
    pressing = is_in_danger(seen, clearance, verdicts.values()) or is_over_storage_limit(seen)
    mode = _choose(candidates, probabilities, fans, pressing=pressing)

    season, blocks = None, []
    if pile and buried_c is not None:
        needed = [verdict.mode for verdict in verdicts.values() if verdict.needed]
        season = season_view(summer, pile, buried_c, needed, mode, last_action)
        is_cooling = mode is not None and MODES[mode].lowers_temperature
        blocks = block_concerns(situation, pile, buried_c, events or [], is_cooling, settings)
        notes = [*season.warnings, *demand_reasons(situation, blocks), *season.cannot_cool, *notes]
    if mode in PILE_MODES and pile and seen.air:
        notes = [*cold_air_caution(pile, seen.air), *notes]
    if mode:
        notes = [*closure_ahead(situation, clearance), *notes]
    checks = [Reason.of("switch_equipment_off")] if summer.running else []
    if lender := situation.news.air_lender:
        notes.append(Reason.of("air_borrowed", warehouse=lender.warehouse_id))
    if fans.forgotten:
        notes.append(Reason.of("run_left_open", since=situation.local_day(fans.forgotten.start)))

    case = Case(now, seen, fans, clearance, verdicts, mode, season, last_action, settings, list(held), bars)
    action, reasons, last_stop = decide(case)
    return Advice(
        time=now,
        action=action,
        mode=mode or "none",
        valid_until=valid_until(situation, clearance) if mode else None,
        gas_warning=next(iter(clearance.gas.warnings), None),
        probabilities=probabilities,
        reasons=_distinct([*reasons, *([] if clearance.fire else notes)]),
        blocks=blocks,
        modes=list(verdicts.values()),
        remedies=_remedies(season.remedies, clearance) if season else [],
        missing=_missing(situation, seen, has_forecast=events is not None),
        unchecked=[*checks, *unchecked_guards(situation, [seen.air])] if mode and seen.air else [],
        grain_c=rounded(pile.mean_c, 2) if pile else None,
        air_c=rounded(seen.air.temperature_c, 2) if seen.air else None,
        air_rh_pct=rounded(seen.air.rh_pct, 1) if seen.air else None,
        fan_run_logged=fans.run is not None,
        last_stop=last_stop,
        fans=(fans.pile_set or "main") if mode in PILE_MODES else None,
        held=list(held),
        cold_core=summer.core,
        sealing=summer.sealing,
    )


def valid_until(situation: Situation, clearance: Clearance) -> datetime:
    """Of a go-ahead that is given now."""
    return min(filter(None, (situation.now + ADVICE_LIFE, clearance.holds_until)))


def unchecked_guards(situation: Situation, airs: Sequence[Air]) -> list[Reason]:
    """What the keeper has to check before running the fans in this air, since nothing reports it."""
    rain = [Reason.of("unchecked_rain")] if any(air.precipitation_mm is None for air in airs) else []
    unscanned = [Reason.of("unchecked_namesake", warehouse=name) for name in situation.news.sealed_without_scans]
    return [*unscanned, *rain, Reason.of("unchecked_fumigation")]


def closure_ahead(situation: Situation, clearance: Clearance) -> list[Reason]:
    """The first logged period of the next week during which the fans must be off."""
    start = clearance.closes_at
    is_near = start is not None and start - situation.now < 7 * DAY
    return [Reason.of("closure_ahead", since=situation.local_day(start))] if start and is_near else []


def _verdicts(
    situation: Situation, seen: Observation, fans: Fans, clearance: Clearance, bars: Bars, settings: AdviceSettings
) -> dict[Mode, ModeVerdict]:
    def verdict(mode: Mode, refusals: list[Reason]) -> ModeVerdict:
        rules, running, conditions = MODES[mode], mode in fans.running, list(map(refused, refusals))
        conditions += [refused(bars[mode])] if mode in bars else []
        if clearance.empty or seen.pile is None:
            need = refused(clearance.empty[0] if clearance.empty else Reason.of("no_grain_readings"))
        else:
            need = rules.need(seen.pile, running, settings)
            need = in_summer_words(need, seen.pile, situation) if rules.lowers_temperature else need
            if seen.air:
                limits = rules.permits(seen.pile, seen.air, running, settings)
                conditions += [c for c in limits if c.met or c.reason not in refusals]
                conditions += rules.sample_guards(seen.sample_age_days(situation.now))
                if not running and all(condition.met for condition in conditions):
                    conditions += restart_guards(mode, seen.pile, seen.air, fans.last_stop, situation.now, settings)
        usable = rules.suits(situation.facts)
        return ModeVerdict(**dict(permit_of(mode, conditions)), needed=need.met, need=need.reason, usable=usable)

    verdicts = {mode: verdict(mode, clearance.refusals) for mode in MODES}
    if fans.through_pile and not any(verdicts[mode].needed and verdicts[mode].allowed for mode in PILE_MODES):
        # Or "keep running", meant for other fans, would be read as meant for the pile's.
        refusals = [*clearance.refusals, Reason.of("pile_fans_first")]
        verdicts |= {mode: verdict(mode, refusals) for mode in MODES if mode not in PILE_MODES}
    return verdicts


def _believable(answer: Mapping[str, float]) -> dict[str, float]:
    probabilities = {name: float(answer.get(name, 0)) for name in CLASSES}
    proper = all(0 <= p <= 1 for p in probabilities.values()) and math.fsum(probabilities.values()) > 0
    return {name: round(p, 4) for name, p in probabilities.items()} if proper else {}


def contenders(candidates: list[Mode], running: Mode | None) -> list[Mode]:
    """A running mode gives way only to one earlier in the rules' order, so a wavering classifier cannot flap."""
    return candidates[: candidates.index(running) + 1] if running in candidates else candidates


def _choose(candidates: list[Mode], probabilities: dict[str, float], fans: Fans, *, pressing: bool) -> Mode | None:
    """While the grain's need is `pressing`, the classifier may not leave the pile closed where the rules would not."""
    if fans.run and fans.run.mode in candidates:
        return fans.run.mode
    candidates = contenders(candidates, fans.advised)
    if pressing and candidates and candidates[0] in PILE_MODES:
        candidates = [mode for mode in candidates if mode in PILE_MODES]
    return max(candidates, key=lambda mode: probabilities.get(mode, 0), default=None)


def _remedies(remedies: list[Reason], clearance: Clearance) -> list[Reason]:
    if clearance.fire or clearance.gas.sealed:
        return []
    return [remedy for remedy in remedies if not (clearance.gas.warnings and remedy.code in DONE_INSIDE)]


def _missing(situation: Situation, seen: Observation, has_forecast: bool) -> list[Reason]:
    facts = situation.facts
    known = {
        "missing_grain": facts.grain is not None,
        "missing_moisture": seen.sample is not None,
        "missing_climate": facts.subtropical is not None,
        "missing_depth": facts.depth_m is not None,
        "missing_storage_class": facts.storage_class is not None,
        "missing_headspace": seen.pile is None or seen.pile.headspace_c is not None,
        "missing_forecast": has_forecast,
    }
    return [Reason.of(code) for code, is_known in known.items() if not is_known]


def _distinct(reasons: Iterable[Reason]) -> list[Reason]:
    return list({(reason.code, *reason.values.values()): reason for reason in reasons}.values())
