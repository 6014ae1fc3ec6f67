"""The energy that fans and equipment used: as metered, or else their power at the time, times the hours."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from app.advice.observation import HOUR
from app.advice.plan.fan_run import energy_limit_kwh_t_c
from app.advice.records.fact_history import FactHistory
from app.advice.records.operations import FanSet, Operation, Run, Span, hours_of, shared_h
from app.grain.facts import WarehouseFacts
from app.grain.log import EquipmentKind, EquipmentRun, FanRun

METER_DIFFERS = 3  # times, from the stated power; more is a slip in one of them
TOGETHER_H = 1  # a shorter overlap is a change from one set to the other


def power_kw(facts: WarehouseFacts, of: FanSet | EquipmentKind) -> float | None:
    return {
        "main": facts.fan_power_kw,
        "slow": facts.slow_fan_power_kw,
        "headspace": facts.headspace_fan_power_kw,
        "recirculation": facts.recirculation_power_kw,
        "air_conditioning": facts.air_conditioning_power_kw,
        "chilling": facts.chilling_power_kw,
    }[of]


def airflow_m3_h(facts: WarehouseFacts, of: FanSet) -> float | None:
    return {"main": facts.fan_airflow_m3_h, "slow": facts.slow_fan_airflow_m3_h, "headspace": facts.headspace_fan_m3_h}[
        of
    ]


class Use(NamedTuple):
    run: FanRun | EquipmentRun
    of: FanSet | EquipmentKind  # whose power counts
    may_be_of: Set[FanSet | EquipmentKind]  # more than one if the entry does not say


def energies_kwh(operation: Operation, history: FactHistory) -> dict[Run, float | None]:
    """Of the runs that have ended."""
    ended = [run for run in operation.runs if run.entry.end]
    uses = [Use(run.entry, run.fan_set, run.possible_sets) for run in ended]
    return dict(zip(ended, counted_once_kwh(uses, history), strict=True))


def counted_once_kwh(uses: Sequence[Use], history: FactHistory) -> list[float | None]:
    """Hours that were logged twice for what may be one machine, as by the keeper and by a source, count once.

    They go to a metered run before an unmetered one, to the larger of two metered ones, and else to the entry that
    says what ran.
    """
    counted: list[tuple[Use, Span]] = []
    energies = [use.run.energy_kwh for use in uses]
    ranks = [(kwh is None, -(kwh or 0), len(use.may_be_of)) for use, kwh in zip(uses, energies, strict=True)]
    for index in sorted(range(len(uses)), key=ranks.__getitem__):
        run, of, may_be_of = uses[index]
        if run.end is None:
            continue
        span = run.start, run.end
        hours = hours_of([span])
        own_h = hours - shared_h(span, (taken for other, taken in counted if other.may_be_of & may_be_of))
        if run.energy_kwh is None:
            kw = power_kw(history.at(run.start), of)
            energies[index] = kw * own_h if kw else None if own_h else 0.0
        elif hours:
            energies[index] = run.energy_kwh * (own_h / hours)
        counted.append((uses[index], span))
    return energies


def both_sets_ran(operation: Operation) -> bool:
    """By entries that name them. Both then count, though one entry may be a slip."""
    main, slow = ([run.span for run in operation.runs if run.possible_sets == {each}] for each in ("main", "slow"))
    return any(shared_h(span, main) >= TOGETHER_H for span in slow)


def limit_kwh_t_c(operation: Operation, history: FactHistory, energies: dict[Run, float | None]) -> float | None:
    """Where the runs have different limits, each must earn its degrees at its own."""
    limits = {run: energy_limit_kwh_t_c(history.at(run.entry.start), run.fan_set == "slow") for run in operation.runs}
    if len(set(limits.values())) == 1:
        return limits[operation.runs[0]]
    known = [(kwh, limit) for run, limit in limits.items() if limit and (kwh := energies.get(run)) is not None]
    tonne_degrees = sum(kwh / limit for kwh, limit in known)
    return sum(kwh for kwh, _ in known) / tonne_degrees if len(known) == len(limits) and tonne_degrees else None


def meter_contradicts_power(run: Run, history: FactHistory) -> bool:
    metered_kwh, kw = run.entry.energy_kwh, power_kw(history.at(run.entry.start), run.fan_set)
    if metered_kwh is None or not kw or not run.entry.end:
        return False
    expected_kwh = kw * ((run.until - run.entry.start) / HOUR)
    return not expected_kwh / METER_DIFFERS <= metered_kwh <= expected_kwh * METER_DIFFERS
