"""Makes a warehouse's fan plan: the air ahead, the hours chosen, and what is said about them."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from app.advice.advice import Advice
from app.advice.clearance import Clearance
from app.advice.decision.holding import is_in_danger, is_over_storage_limit
from app.advice.decision.recommendation import closure_ahead, unchecked_guards
from app.advice.decision.wetting import wetting_limit_pct, wetting_of
from app.advice.observation import HOUR, Observation
from app.advice.pile import Air, Pile
from app.advice.plan.cheapest import Week
from app.advice.plan.choice import Choice, Latitude, choose
from app.advice.plan.fan_plan import Basis, FanPlan, Totals
from app.advice.plan.fan_run import energy_limit_kwh_t_c
from app.advice.plan.fan_schedule import Prospect, roll
from app.advice.plan.fan_sets import FanSet, fan_sets
from app.advice.plan.hourly_air import daily_cycle_air, forecast_air, from_measured
from app.advice.plan.season_plan import SeasonPlan, season_plan
from app.advice.plan.windows import Ledger
from app.advice.plan.wishing import wish_of
from app.advice.plan.year_ahead import YearAhead, year_ahead
from app.advice.reasons import Reason
from app.advice.rules.modes import MODES, PILE_MODES
from app.advice.rules.verdicts import Wetting
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.advice.summer.summer import Bars
from app.grain.facts import FanSetName, WarehouseFacts
from app.grain.log import Mode
from app.rounding import rounded
from app.twin.state import Twin
from app.twin.stepper import hourly_pile

PLAN_HOURS = 7 * 24
MIN_FORECAST_HOURS = 12


class Planned(NamedTuple):
    plan: FanPlan
    held: list[Reason]  # why the advice's go-ahead is not worth using


def plan_fans(
    situation: Situation,
    seen: Observation,
    clearance: Clearance,
    advice: Advice,
    twin: Twin | None,
    settings: AdviceSettings,
    *,
    may_hold: bool = False,
    running: FanSetName | None = None,
    bars: Bars | None = None,
) -> Planned:
    """Unless it `may_hold` the advice's go-ahead back, the plan's present hour follows the advice.

    `running` names the pile's fans that are logged as running, or were advised to. The modes in `bars` are not planned.
    """
    now, pile, guards = situation.now, seen.pile, clearance.of_the_house
    first_hour = now.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    first_end = min(first_hour + HOUR, clearance.closes_at or first_hour + HOUR)
    basis, airs, reasons = _air_ahead(situation, first_hour)
    hours_ahead, airs = len(airs), _outside_closures(situation, from_measured(airs, seen.air), first_hour, first_end)
    season, year, sets = _year(situation, pile, twin, settings) if pile and twin else (None, None, [])
    needed, barred = _modes_to_plan(advice, seen.sample_age_days(now), bars or {})

    choice, wish, allowed = Choice([], sets[0] if sets else None, []), None, None
    ledger = Ledger(situation, first_hour, first_end, choice.fans)
    if guards or pile is None:
        reasons = guards
    elif not needed:
        reasons = barred or [Reason.of("plan_nothing_needed"), *reasons]
    else:
        advised = next((mode for mode in needed if mode == advice.mode), None)
        stepped, in_danger = hourly_pile(twin) if twin and sets else None, is_in_danger(seen, clearance, advice.modes)
        room_pct = None if in_danger else _room_pct(pile, twin)
        prospect = Prospect(first_hour, airs, pile, stepped, room_pct, needed, advised, advice.last_stop, settings)
        if (wetting := wetting_of(advice.modes)) and any(MODES[mode].adds_water for mode in needed):
            prospect = _keeping_to(wetting, prospect, twin)
        latitude = Latitude(in_danger or is_over_storage_limit(seen), running is not None, may_hold)
        sets = _free_sets(sets, running if may_hold else advice.fans, situation.max_power_kw)
        weeks = [Week(prospect, fans, year, situation.zone) for fans in sets if year]
        choice = choose(situation, prospect, weeks, latitude)
        allowed = replace(ledger, fans=weeks[0].fans if weeks else None).totals(
            weeks[0].whenever_allowed.hours if weeks else roll(prospect)
        )
        ledger = replace(ledger, fans=choice.fans)
        if situation.news.allotted_hours is not None:
            wish = wish_of(prospect, weeks, choice, latitude, ledger.power_kw)
            reasons += [Reason.of("plan_shares_depot")] if wish else []
            choice = _within_allotment(situation, prospect, weeks, choice)
        reasons += closure_ahead(situation, clearance)
        if not choice.hours and hours_ahead and not wish:
            reasons.append(
                Reason.of("plan_waits_for_season" if allowed.fan_hours else "plan_no_window", hours=hours_ahead)
            )
        reasons += [Reason.of("inspect_first")] if choice.hours and advice.action == "inspect" else []

    totals = ledger.totals(choice.hours)
    plan = FanPlan(
        **dict(totals),
        time=now,
        basis=basis,
        hours_ahead=hours_ahead,
        windows=ledger.windows(choice.hours),
        whenever_allowed=allowed,
        currency=situation.prices.currency,
        season=season and _after_the_week(season, situation, choice),
        reasons=[
            *sorted(reasons, key=lambda reason: reason in situation.weather_credit),
            *_over_energy_limit(situation, totals, choice),
        ],
        missing=_missing(situation.facts, ledger.power_kw),
        unchecked=unchecked_guards(situation, [hour.air for hour in choice.hours]) if choice.hours else [],
        wish=wish,
    )
    return Planned(plan, choice.held)


def _modes_to_plan(advice: Advice, sample_age_days: float | None, bars: Bars) -> tuple[list[Mode], list[Reason]]:
    """And what bars the others that are needed."""
    needed = [v.mode for v in advice.modes if v.needed and v.mode in PILE_MODES]
    needed = [mode for mode in needed if not MODES[mode].sample_guards(sample_age_days)]
    return [mode for mode in needed if mode not in bars], [reason for mode, reason in bars.items() if mode in needed]


def _missing(facts: WarehouseFacts, power_kw: float | None) -> list[Reason]:
    lacking = {"missing_tonnes": facts.tonnes, "missing_airflow": facts.fan_airflow_m3_h, "missing_fan_power": power_kw}
    return [Reason.of(code) for code, fact in lacking.items() if fact is None]


def _air_ahead(situation: Situation, first_hour: datetime) -> tuple[Basis, list[Air | None], list[Reason]]:
    airs = forecast_air(situation.weather, first_hour, PLAN_HOURS) if situation.weather else []
    if sum(air is not None for air in airs) >= MIN_FORECAST_HOURS:
        return "forecast", airs, situation.weather_credit
    if airs := daily_cycle_air(situation.air, first_hour):
        return "daily_cycle", airs, [Reason.of("plan_from_daily_cycle")]
    return "none", [], [Reason.of("plan_without_weather")]


def _outside_closures(
    situation: Situation, airs: list[Air | None], first_hour: datetime, first_end: datetime
) -> list[Air | None]:
    def is_closed(begins: datetime) -> bool:
        closures = situation.closures_ahead
        return any(each.start < begins + HOUR and (each.end is None or each.end > begins) for each in closures)

    airs = [None if ahead and is_closed(first_hour + ahead * HOUR) else air for ahead, air in enumerate(airs)]
    if first_end < first_hour + HOUR:  # so that no window runs on through a short closure
        airs[1:2] = [None] * len(airs[1:2])
    return airs


def _year(
    situation: Situation, pile: Pile, twin: Twin, settings: AdviceSettings
) -> tuple[SeasonPlan, YearAhead, list[FanSet]]:
    """The season is shown even if the airflow is only assumed, but no hour is then chosen by it."""
    climate, sets = situation.climate, fan_sets(twin, situation.prices, pile.safe_moisture_pct)
    year = year_ahead(situation.today, pile, sets[0], climate, settings)
    return season_plan(year, pile, climate, settings), year, [] if twin.fans.known_from == "assumption" else sets


def _room_pct(pile: Pile, twin: Twin | None) -> float | None:
    if pile.moisture_pct is None or twin is None or twin.moisture_pct is None:
        return None
    return max(pile.safe_moisture_pct - twin.moisture_pct, 0)


def _keeping_to(wetting: Wetting, prospect: Prospect, twin: Twin | None) -> Prospect:
    """The plan starts from the layers that the advice goes by, and ends conditioning where the advice will."""
    if wetting.hours_left is not None:
        return replace(prospect, wetting_hours=wetting.hours_left)
    if not (prospect.twin and twin and (mean_pct := twin.moisture_pct)):
        return prospect
    stepped = prospect.twin.with_gains(np.array(wetting.moisture_pct) - mean_pct)
    return replace(prospect, twin=stepped, wetting_room_pct=wetting_limit_pct(prospect.pile) - mean_pct)


def _free_sets(sets: list[FanSet], in_use: FanSetName | None, max_power_kw: float | None) -> list[FanSet]:
    """Fans in use are not swapped, and a set that alone exceeds the depot's cap gives way to one that does not."""
    fitting = [fans for fans in sets if not max_power_kw or (fans.power_kw or 0) <= max_power_kw]
    return [fans for fans in sets if fans.name == in_use] or fitting or sets


def _after_the_week(season: SeasonPlan, situation: Situation, choice: Choice) -> SeasonPlan:
    """The climate knows nothing of a late cold spell."""
    if not (choice.hours and choice.fans):
        return season
    last = choice.hours[-1]
    day = (situation.now + last.ahead * HOUR).astimezone(situation.zone).date()
    later = {"expected_end": max(season.expected_end or day, day), "seal_on": max(season.seal_on, day)}
    return season.model_copy(update=later | {"lowest_c": min(season.lowest_c, rounded(last.after.mean_c, 1))})


def _within_allotment(situation: Situation, prospect: Prospect, weeks: list[Week], own: Choice) -> Choice:
    """The depot allots only hours that the warehouse wished for, so all of them are used."""
    prospect = next((week.prospect for week in weeks if week.fans is own.fans), prospect)
    times = (prospect.first_hour + ahead * HOUR for ahead in range(len(prospect.airs)))
    airs = [air if situation.is_allotted(time) else None for time, air in zip(times, prospect.airs, strict=True)]
    return own._replace(hours=roll(replace(prospect, airs=airs, advised=None if own.held else prospect.advised)))


def _over_energy_limit(situation: Situation, totals: Totals, choice: Choice) -> list[Reason]:
    tonnes, is_slow = situation.facts.tonnes, choice.fans is not None and choice.fans.name == "slow"
    limit = energy_limit_kwh_t_c(situation.facts, is_slow)
    only_cools = all(MODES[hour.mode].lowers_temperature for hour in choice.hours)
    if not (limit and tonnes and only_cools and totals.energy_kwh and totals.cooling_c and totals.cooling_c > 0):
        return []
    expected = rounded(totals.energy_kwh / tonnes / totals.cooling_c, 3)
    return (
        [Reason(code="plan_over_energy_limit", values={"expected": expected, "limit": limit})]
        if expected > limit
        else []
    )
