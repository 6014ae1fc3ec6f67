"""Advice as text."""

import shlex
from collections.abc import Iterable
from datetime import tzinfo
from typing import TYPE_CHECKING

from app.advice.reasons import Reason
from app.advice.rules.check import AirCheck
from app.advice.rules.verdicts import ModePermit, ModeVerdict
from app.cli.output import depot_time, print_section
from app.grain.log import FanRun
from app.rounding import rounded, tenths

if TYPE_CHECKING:
    from app.advice.advice import BlockConcern
    from app.advice.plan.fan_plan import Effects, FanPlan
    from app.advice.plan.season_plan import SeasonPlan
    from app.advice.storage_life import Life, StorageLife
    from app.advice.summer.reports import EquipmentAdvice
    from app.service.views.current_advice import WarehouseAdvice

BLOCKS_SHOWN = 5


def print_advice(advice: "WarehouseAdvice", zone: tzinfo) -> None:
    summary, forecast = advice.summary, advice.summary.forecast
    mode = "" if advice.mode == "none" else f", {advice.mode}"
    replay = " (replay)" if advice.replay else ""
    deeds = "".join(f"; {each.action.upper()} {each.kind}" for each in advice.equipment if each.action != "keep_off")
    gas = "GAS, KEEP PEOPLE AWAY. " if advice.gas_warning else ""
    print(
        f"{advice.warehouse_id} at {depot_time(advice.time, zone)}{replay}: {gas}{advice.action.upper()}{mode}{deeds}"
    )
    print_section("Why", _texts(advice.reasons))
    print_section("Equipment", [_equipment(each) for each in advice.equipment])
    print_section("Valid", [f"Until {depot_time(advice.valid_until, zone)}."] if advice.valid_until else [])
    print_section("Check", _texts(advice.unchecked))
    print_section("Helps", _texts(advice.remedies))
    if summary.mean_c is not None:
        scanned = depot_time(summary.last_scan, zone)
        hottest = "" if summary.hottest_c is None else f", hottest {tenths(summary.hottest_c)} °C"
        print_section("Grain", [f"Mean {tenths(summary.mean_c)} °C{hottest}, scanned {scanned}."])
    if advice.pile and advice.pile.estimated_moisture_pct:
        print_section(
            "Moisture", [f"Estimated at {tenths(advice.pile.estimated_moisture_pct)} %, from the last sample."]
        )
    if advice.cold_core:
        print_section("Cold core", [advice.cold_core.reason.text])
    if sealing := advice.sealing:
        print_section("Sealing", [f"{'Sealed for the summer' if sealing.logged else 'Due'} since {sealing.since}."])
    print_section("Life", _life(advice.storage_life) if advice.storage_life else [])
    if advice.run and (entry := advice.run.unlogged_entry):
        print_section("To log", [_log_command(advice.warehouse_id, entry, zone)])
    print_section("Forecast", [forecast.reason.text if forecast.reason else f"30 days from {forecast.origin}."])
    print_section("Alerts", [f"{alert.finding.kind}: {alert.finding.text}" for alert in advice.alerts])
    blocks = [_block(each) for each in advice.blocks]
    more = [f"and {len(blocks) - BLOCKS_SHOWN} more"] if len(blocks) > BLOCKS_SHOWN else []
    print_section("Blocks", blocks[:BLOCKS_SHOWN] + more)
    print_section("Modes", _modes(advice.modes))
    if advice.probabilities:
        print_section("Classifier", [", ".join(f"{name} {share:.0%}" for name, share in advice.probabilities.items())])
    if advice.fan_plan:
        print_section("Fan plan", _plan(advice.fan_plan, zone))
        print_section("Season", _season(advice.fan_plan.season) if advice.fan_plan.season else [])
    print_section("Unknown", _texts(advice.missing))
    print()


def print_check(check: AirCheck) -> None:
    print(f"Allowed: {', '.join(check.allowed) or 'nothing'}")
    print_section("Modes", [f"{permit.mode}: {_permit(permit)}" for permit in check.modes])
    print_section(
        "Dew point",
        [f"Air {tenths(check.air_dew_point)} °C; grain {tenths(check.grain_dew_point)} °C by the CAE equation."],
    )
    print_section("Caution", _texts(check.cautions))
    print_section("Check", _texts(check.unchecked))


def _equipment(advice: "EquipmentAdvice") -> str:
    setpoint = "" if advice.setpoint_c is None else f" at {advice.setpoint_c:g} °C"
    return f"{advice.kind}: {advice.action.upper()}{setpoint}. {' '.join(_texts(advice.reasons))}"


def _life(life: "StorageLife") -> list[str]:
    def figures(part: "Life") -> str:
        used = (
            "" if part.used_share is None else f", {part.used_share:.0%} of the safe time, {part.days_left} days left"
        )
        return f"{rounded(part.warm_days, 0):g} warm days{used}."

    whole, worst = f"Since {life.since}: {figures(life.whole)}", f"{life.worst_place.text}: {figures(life.worst)}"
    return [whole, worst, *_texts(life.notes)]


def _block(block: "BlockConcern") -> str:
    place = block.place.text if block.place else block.block
    return f"{place}, priority {block.priority}: {' '.join(_texts(block.reasons))}"


def _modes(verdicts: list[ModeVerdict]) -> list[str]:
    """One that the house needs is shown even if it cannot use it, since that is news."""
    shown = [each for each in verdicts if each.usable or each.needed]
    lines = [f"{each.mode}: {'' if each.needed else 'not '}needed, {_permit(each)}" for each in shown]
    others = ", ".join(each.mode for each in verdicts if each not in shown)
    return [*lines, f"Not for this house: {others}."] if others else lines


def _log_command(warehouse_id: str, run: FanRun, zone: tzinfo) -> str:
    end = ["--end", str(depot_time(run.end, zone))] if run.end else []
    options = ["--warehouse", warehouse_id, "--start", str(depot_time(run.start, zone)), *end]
    return shlex.join(["granair", "log", "add", "fan_run", *options])


def _permit(permit: ModePermit) -> str:
    margin = "" if permit.margin is None else f" (margin {permit.margin:+.1f} {permit.margin_unit})"
    return f"allowed{margin}." if permit.allowed else f"not allowed{margin}. {permit.reasons[0].text}"


def _plan(plan: "FanPlan", zone: tzinfo) -> list[str]:
    lines = []
    for window in plan.windows:
        parts = [f"{depot_time(window.start, zone)} to {depot_time(window.end, zone)}", window.mode]
        parts += ["slow fans"] if window.fans == "slow" else []
        lines.append(", ".join([*parts, _effort(window.hours, window, plan.currency)]))
    totals = [f"In all {_effort(plan.fan_hours, plan, plan.currency)}."] if plan.fan_hours else []
    if (allowed := plan.whenever_allowed) and allowed.fan_hours:
        totals.append(f"Running whenever allowed: {_effort(allowed.fan_hours, allowed, plan.currency)}.")
    return lines + totals + _texts(plan.reasons + (plan.missing if lines else []))


def _effort(hours: float, effects: "Effects", currency: str | None) -> str:
    figures = {
        "h": hours,
        "°C cooler": effects.cooling_c,
        "kWh": effects.energy_kwh,
        "t of water": effects.water_loss_t,
    }
    cost = [] if effects.cost is None else [f"{effects.cost:,.0f} {currency}"]
    return ", ".join([f"{tenths(value)} {unit}" for unit, value in figures.items() if value is not None] + cost)


def _season(season: "SeasonPlan") -> list[str]:
    lines = [
        f"To {stage.target_c:g} °C by {stage.by}"
        + (f", as set; {stage.expected_c:g} °C expected." if stage.set_by_keeper else ".")
        for stage in season.stages
    ]
    end = f"Cooling should end by {season.expected_end}" if season.expected_end else "No more cooling is expected"
    return [*lines, f"{end}, at about {season.lowest_c:g} °C. Seal the house from {season.seal_on}."]


def _texts(reasons: Iterable[Reason]) -> list[str]:
    return [reason.text for reason in reasons]
