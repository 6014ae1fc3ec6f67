"""What an operation achieved, and its energy against the limit."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, Field

from app.advice.reasons import Reason
from app.advice.records.energy import both_sets_ran, energies_kwh, limit_kwh_t_c, meter_contradicts_power
from app.advice.records.fact_history import FactHistory
from app.advice.records.grain_state import GrainState
from app.advice.records.operations import SCAN_WITHIN, Operation, hours_of
from app.advice.rules.modes import MODES
from app.rounding import rounded

SAME_SENSORS_C = 0.5  # a drop that differs more from that of the same layers is partly one of counting


class Result(BaseModel):
    """A figure is null when `missing` names what it needs."""

    hours: float | None = None
    before_c: float | None = Field(None, description="The grain's mean, as the advice had it when the operation began")
    after_c: float | None = Field(None, description="The same at the first usable scan after its end")
    drop_c: float | None = None
    energy_kwh: float | None = Field(None, description="As metered, or else the fans' power times the hours")
    kwh_per_tonne_c: float | None = None
    limit_kwh_per_tonne_c: float | None = None
    within_limit: bool | None = None
    missing: list[Reason]


class Disturbance(NamedTuple):
    """Something else that changed the grain, so that scans or samples across it say nothing of an operation."""

    code: str  # of the reason that says so
    start: datetime
    until: datetime


def disturbed(disturbances: Sequence[Disturbance], since: datetime, until: datetime) -> Reason | None:
    """By the first of them that lies between the two moments."""
    return next((Reason.of(each.code) for each in disturbances if each.start < until and each.until > since), None)


def judge(
    operation: Operation,
    history: FactHistory,
    before: GrainState | None,
    after: GrainState | None,
    disturbances: Sequence[Disturbance],
    now: datetime,
) -> Result:
    """By the facts of its time. Until it has ended, the hours and the energy are those of its finished runs."""
    energies, tonnes = energies_kwh(operation, history), history.at(operation.start).tonnes
    energy_kwh = sum(filter(None, energies.values())) if energies and None not in energies.values() else None
    for_cooling = not operation.modes or any(MODES[mode].lowers_temperature for mode in operation.modes)
    limit = limit_kwh_t_c(operation, history, energies) if for_cooling else None
    drop_c, missing = _drop_c(operation, before, after, disturbances, now)

    def per_tonne_c(drop_c: float | None) -> float | None:
        return energy_kwh / tonnes / drop_c if energy_kwh is not None and tonnes and drop_c and drop_c > 0 else None

    specific = per_tonne_c(drop_c)
    within_limit = None if specific is None or limit is None else rounded(specific, 5) <= rounded(limit, 5)
    if (
        drop_c is not None
        and before
        and after
        and abs((same_c := _same_layers_drop_c(before, after)) - drop_c) > SAME_SENSORS_C
    ):
        missing.append(Reason.of("buried_sensors_changed", drop_c=same_c))
        if limit and within_limit != ((per_tonne_c(same_c) or float("inf")) <= limit):
            within_limit = None
    remarks = {
        "run_did_not_cool": drop_c is not None and drop_c <= 0,
        "missing_fan_power": None in energies.values(),
        "missing_tonnes": tonnes is None,
        "missing_duct": for_cooling and "main" in operation.fan_sets and not history.at(operation.start).duct,
        "run_not_for_cooling": not for_cooling,
        "meter_against_power": any(meter_contradicts_power(run, history) for run in operation.runs),
        "both_sets_ran": both_sets_ran(operation),
    }
    return Result(
        hours=rounded(hours_of(operation.spans), 2) if operation.spans else None,
        before_c=before and before.grain_c.mean,
        after_c=after and after.grain_c.mean,
        drop_c=drop_c,
        energy_kwh=None if energy_kwh is None else rounded(energy_kwh, 1),
        kwh_per_tonne_c=None if specific is None else rounded(specific, 5),
        limit_kwh_per_tonne_c=limit and rounded(limit, 5),
        within_limit=within_limit,
        missing=missing + [Reason.of(code) for code, holds in remarks.items() if holds],
    )


def _drop_c(
    operation: Operation,
    before: GrainState | None,
    after: GrainState | None,
    disturbances: Sequence[Disturbance],
    now: datetime,
) -> tuple[float | None, list[Reason]]:
    """Or else why there is none."""
    if operation.end is None or operation.end > now:
        return None, [Reason.of("run_not_ended" if len(operation.runs) == 1 else "operation_not_ended")]
    if before is None or after is None:
        sides = {"missing_scan_before": before, "missing_scan_after": after}
        return None, [Reason.of(code, days=SCAN_WITHIN.days) for code, side in sides.items() if side is None]
    if reason := disturbed(disturbances, before.scan_time, after.scan_time):
        return None, [reason]
    return rounded(before.grain_c.mean - after.grain_c.mean, 2), []


def _same_layers_drop_c(before: GrainState, after: GrainState) -> float:
    """Over the layers that lay in the grain both times; without any, the plain drop."""
    later = {layer.layer: layer for layer in after.layers if not layer.in_air}
    pairs = [(layer, later[layer.layer]) for layer in before.layers if not layer.in_air and layer.layer in later]
    drops = [(min(old.sensors, new.sensors), old.mean - new.mean) for old, new in pairs]
    if not drops:
        return before.grain_c.mean - after.grain_c.mean
    return sum(count * drop_c for count, drop_c in drops) / sum(count for count, _ in drops)
