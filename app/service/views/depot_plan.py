"""The depot's week: the standing fan plans of its warehouses, put together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import accumulate

from pydantic import BaseModel, Field

from app.advice.depot_plan.ledger import counted_kw, has_caps
from app.advice.depot_plan.sharing import Method
from app.advice.plan.depot_settings import DepotSettings
from app.advice.plan.fan_plan import FanWindow
from app.advice.plan.planning import PLAN_HOURS
from app.advice.reasons import Reason
from app.advice.rules.modes import PILE_MODES
from app.grain.facts import WarehouseFacts
from app.language import translate
from app.service.depot import Depot
from app.service.standing_advice import is_outdated, standing_plans
from app.store.results.advice import ReportedPlan, Summary
from app.store.results.allotment import load_allotment
from app.store.warehouses import all_facts, warehouse_ids


class Sums(BaseModel):
    """A sum is null if one of its windows lacks the figure."""

    hours: float
    energy_kwh: float | None
    water_loss_t: float | None
    cost: float | None = Field(description="Of the electricity and the water")


class HousePlan(BaseModel):
    id: str
    name: str | None
    portable_fans: bool
    gas_warning: Reason | None = Field(description="Show it before anything else")
    summary: Summary | None = Field(description="The advice that stands; null until the first run")
    windows: list[FanWindow] = Field(description="Empty while the advice is outdated")
    totals: Sums
    cooling_c: float | None
    equipment_kw: float | None = Field(
        0, description="Of its equipment and headspace fans that are on; null if unknown"
    )
    notes: list[str] = Field(description="Why it has no windows, and what about it hinders the depot's plan")


class DepotPlan(BaseModel):
    """Windows are expectations. When their hour comes, each warehouse's advice decides."""

    time: datetime
    hours_ahead: int
    max_power_kw: float | None
    portable_fan_sets: int | None
    method: Method | None = Field(description="How the hours were shared out; null without caps, or before a run")
    currency: str
    totals: Sums
    peak_power_kw: float | None = Field(
        description="The most that the windows and the equipment draw at once; null if one is unknown"
    )
    credits: list[Reason] = Field(description="For the weather forecast; show them with the plan")
    warehouses: list[HousePlan] = Field(description="Those with a gas warning first, then by their first window")


def depot_plan(depot: Depot) -> DepotPlan:
    caps, now = depot.settings.depot, datetime.now(UTC)
    with depot.store.read() as connection:
        facts, allotment = all_facts(connection), load_allotment(connection, caps) if has_caps(caps) else None
        ids, plans = warehouse_ids(connection), standing_plans(depot, connection, now)
    houses = [_house_plan(each, facts.get(each) or WarehouseFacts(), plans.get(each), caps, now) for each in ids]
    houses.sort(key=lambda house: (not house.gas_warning, not house.windows, [w.start for w in house.windows[:1]]))
    windows = [window for house in houses for window in house.windows]
    return DepotPlan(
        time=now,
        hours_ahead=PLAN_HOURS,
        max_power_kw=caps.max_power_kw,
        portable_fan_sets=caps.portable_fan_sets,
        method=allotment.method if allotment else None,
        currency=depot.settings.prices.currency,
        totals=_totals(windows),
        peak_power_kw=_sum([_peak_kw(windows), *(house.equipment_kw for house in houses)]),
        credits=[Reason.of("weather_by_open_meteo")] if depot.settings.open_meteo else [],
        warehouses=houses,
    )


def _house_plan(
    warehouse_id: str, facts: WarehouseFacts, report: ReportedPlan | None, caps: DepotSettings, now: datetime
) -> HousePlan:
    windows, notes = [], [translate("Not advised yet")]
    if report and is_outdated(report.summary, now):
        notes = [translate("Its advice is out of date, so it has no plan.")]
    elif report:
        plan = report.fan_plan
        windows = [window for window in plan.windows if window.end > now]
        notes = _hindrances(facts, report, caps)
        if not windows and report.claim.wish:
            notes = notes or [translate("The depot's caps leave it no hours for now.")]
        elif not windows:
            notes = [*(reason.text for reason in plan.reasons), *notes]
    return HousePlan(
        id=warehouse_id,
        name=facts.name,
        portable_fans=bool(facts.portable_fans),
        gas_warning=report.summary.gas_warning if report else None,
        summary=report.summary if report else None,
        windows=windows,
        totals=_totals(windows),
        cooling_c=_sum(window.cooling_c for window in windows),
        equipment_kw=_sum(load.power_kw for load in report.claim.loads if load.on) if report else 0,
        notes=notes,
    )


def _hindrances(facts: WarehouseFacts, report: ReportedPlan, caps: DepotSettings) -> list[str]:
    claim, notes = report.claim, []
    if claim.wish and caps.max_power_kw:
        if claim.wish.power_kw is None:
            notes.append(translate("The power of its fans is unknown, so it may only run alone."))
        if counted_kw(claim.wish.power_kw, caps) > caps.max_power_kw:
            notes.append(translate("Its fans alone draw more than the depot's cap, so it gets no hours."))
    if claim.wish and facts.portable_fans and caps.portable_fan_sets == 0:
        notes.append(translate("It needs portable fans, and the depot has none."))
    if claim.run_logged and has_caps(caps) and report.summary.mode not in PILE_MODES:
        notes.append(translate("Its fans are logged as running. Others may have to wait until the end is logged."))
    if caps.max_power_kw and any(load.power_kw is None for load in claim.loads):
        notes.append(translate("The power of its equipment is unknown, so that may only run alone."))
    return notes


def _sum(values: Iterable[float | None]) -> float | None:
    listed = list(values)
    return None if None in listed else round(sum(filter(None, listed)), 3)


def _totals(windows: Sequence[FanWindow]) -> Sums:
    return Sums(**{name: _sum(getattr(window, name) for window in windows) for name in Sums.model_fields})


def _peak_kw(windows: Sequence[FanWindow]) -> float | None:
    steps_kw: dict[datetime, float] = defaultdict(float)
    for window in windows:
        if window.power_kw is None:
            return None
        steps_kw[window.start] += window.power_kw
        steps_kw[window.end] -= window.power_kw
    return round(max(accumulate(step_kw for _, step_kw in sorted(steps_kw.items())), default=0), 3)
