"""Whether new readings are in the unit that was stated for them, and if not, which setting would read them."""

from collections.abc import Mapping
from dataclasses import fields, replace
from datetime import timedelta
from functools import partial

import numpy as np

from app.errors import InputError
from app.grain.clock import lies_south, to_datetime
from app.grain.quality.air import FOG_OVERSHOOT_PCT
from app.grain.quality.scans import CheckedScans, Verdict, check_scans
from app.grain.quality.traces import RATED_MAX_C
from app.grain.quality.units import IMPOSSIBLE_PILE_C, Quantity, UnitDoubt, level_doubts
from app.grain.readings import AirReadings
from app.service.depot import Depot
from app.sources.settings import ReadOptions
from app.sources.units import SIXTEENTHS, Unit
from app.store.readings.series import load_air, load_scans
from app.store.warehouses import warehouse_ids
from app.wording.messages import Joined, Message, Term

EVIDENCE = timedelta(days=7)  # of stored readings before the new ones
SECOND = timedelta(seconds=1)
_NAMES = {"grain": Term("the grain"), "air": Term("the air"), "humidity": Term("the humidity")}
_TEMPERATURE_UNITS = {
    Unit(): "°C",
    Unit(fahrenheit=True): "°F",
    Unit(0.1): Term("tenths of a degree"),
    Unit(0.01): Term("hundredths"),
}
_GRAIN_UNITS = {**_TEMPERATURE_UNITS, Unit(SIXTEENTHS): Term("sixteenths")}
_HUMIDITY_UNITS = {
    Unit(): Term("per cent"),
    Unit(100): Term("a fraction"),
    Unit(0.1): Term("tenths"),
    Unit(0.01): Term("hundredths"),
}
_UNITS: dict[str, Mapping[Unit, str]] = {"grain": _GRAIN_UNITS, "air": _TEMPERATURE_UNITS, "humidity": _HUMIDITY_UNITS}
_USUAL = {"grain": (-20, 38), "air": (-40, 45), "humidity": (10, FOG_OVERSHOOT_PCT)}
_POSSIBLE = {"grain": (-40, 300), "air": (-55, 55)}


def unit_findings(
    depot: Depot,
    warehouse_id: str,
    scans: CheckedScans | None,
    air: AirReadings,
    options: ReadOptions,
    grain_unit: Unit | None,
) -> list[tuple[Message, bool]]:
    """A message for each doubt about the new readings, and whether it is reason to refuse them."""
    brought = {"grain": scans is not None, "air": np.isfinite([air.inside_c, air.outside_c]).any()}
    brought["humidity"] = np.isfinite(air.outside_rh_pct).any()
    doubts = [doubt for doubt in _doubts(depot, warehouse_id, scans, air) if brought[doubt.quantity]]
    # A refusal would lose what may be the only report of a fire.
    burning = scans is not None and _has_heat(scans) and all(doubt.quantity != "grain" for doubt in doubts)
    return [
        (_message(depot, doubt, options, grain_unit), doubt.certain and not burning and not _insisted(doubt, options))
        for doubt in doubts
    ]


def check_weather_units(depot: Depot, weather: AirReadings, options: ReadOptions) -> None:
    """Raises InputError at any doubt, since a forecast is easily sent again and nothing later withholds for it."""
    air_doubts = partial(level_doubts, np.empty(0, "datetime64[s]"), np.empty(0), southern=bool(lies_south(depot.zone)))
    first_week = weather.select(weather.times <= weather.times[0] + np.timedelta64(EVIDENCE))
    doubts = [*air_doubts(first_week), *air_doubts(weather)]
    with depot.store.read() as connection:
        first = to_datetime(weather.times[0])
        stored = (load_air(connection, name, first - EVIDENCE, first - SECOND) for name in warehouse_ids(connection))
        measured = next((air for air in stored if np.isfinite(air.outside_c).any()), AirReadings.empty())
    first_day = weather.select(weather.times <= weather.times[0] + np.timedelta64(1, "D"))
    leaps = air_doubts(_joined(measured, first_day))
    doubts += [replace(doubt, since=None) for doubt in leaps if doubt.since == weather.times[0]]
    for doubt in doubts:
        if not _insisted(doubt, options):
            what = Term("humidity" if doubt.quantity == "humidity" else "temperatures")
            cause = _message(depot, replace(doubt, certain=True), options)
            raise InputError(Message("forecast_unit", "check the forecast's {what}: {cause}", what=what, cause=cause))


def _joined(earlier: AirReadings, later: AirReadings) -> AirReadings:
    return AirReadings(*(np.append(getattr(earlier, each.name), getattr(later, each.name)) for each in fields(later)))


def _doubts(depot: Depot, warehouse_id: str, scans: CheckedScans | None, air: AirReadings) -> list[UnitDoubt]:
    """The stored readings before the new ones show whether the unit has changed, or the pile has heated."""
    times, levels_c = np.empty(0, "datetime64[s]"), np.empty(0)
    with depot.store.read() as connection:
        if scans:
            first = to_datetime(scans.times[0])
            for part in (check_scans(load_scans(connection, warehouse_id, first - EVIDENCE, first - SECOND)), scans):
                if part.level_c is not None:
                    times, levels_c = np.append(times, part.times), np.append(levels_c, part.level_c)
        if len(air):
            first = to_datetime(air.times[0])
            air = _joined(load_air(connection, warehouse_id, first - EVIDENCE, first - SECOND), air)
    return level_doubts(times, levels_c, air, southern=bool(lies_south(depot.zone)))


def _has_heat(scans: CheckedScans) -> bool:
    unbelieved = np.isin(scans.verdicts[-1], (Verdict.OUT_OF_RANGE, Verdict.UNCONFIRMED_RISE))
    return bool(unbelieved.any() or (scans.temperatures_c[-1] > RATED_MAX_C).any())


def _insisted(doubt: UnitDoubt, options: ReadOptions) -> bool:
    """Whoever states °C outright is believed as far as sensors reach. The advice still withholds."""
    stated = {"grain": options.grain_unit, "air": options.air_unit}.get(doubt.quantity)
    return stated == "C" and _is_possible(doubt)


def _is_possible(doubt: UnitDoubt) -> bool:
    return doubt.quantity in _POSSIBLE and _POSSIBLE[doubt.quantity][0] <= doubt.value <= _POSSIBLE[doubt.quantity][1]


def _message(depot: Depot, doubt: UnitDoubt, options: ReadOptions, grain_unit: Unit | None = None) -> Message:
    quantity = doubt.quantity
    stated = grain_unit if grain_unit and quantity == "grain" else Unit.of(quantity, options)
    written, (lowest, highest) = stated.written(doubt.value), _USUAL[quantity]
    remedies = [
        Message(
            "if_in_unit",
            "if it is in {unit}, give {options}",
            unit=name,
            options=_settings(quantity, unit, stated, options),
        )
        for unit, name in _UNITS[quantity].items()
        if unit != stated
        and lowest <= unit.converted(np.array([written]))[0] <= highest
        and (unit.scale != 0.01 or written > (IMPOSSIBLE_PILE_C if quantity == "grain" else 10 * highest))
    ]
    if doubt.certain and _is_possible(doubt) and not stated.fahrenheit:
        remedies.append(
            Message("if_true", "if it is true, give {option}", option=options.hint(f"{quantity}_unit", "C"))
        )
    if not remedies or quantity == "humidity":
        remedies.append(_if_a_fault(written, options))
    sign = "%" if quantity == "humidity" else "°C"
    reading = Message("reads", "{what} reads {value:.4g} {unit}", what=_NAMES[quantity], value=doubt.value, unit=sign)
    if doubt.since is not None:
        time = f"{to_datetime(doubt.since).astimezone(depot.zone):%Y-%m-%d %H:%M}"
        reading = Message("after_leap", "{reading} after a leap at {time}", reading=reading, time=time)
        remedies.append(Message("send_apart", "send readings from before that time apart from the rest"))
    ways = Joined(remedies, "; ")
    if doubt.certain:
        return Message(
            "level_impossible", "{reading}, which cannot be right: {remedies}", reading=reading, remedies=ways
        )
    return Message("level_unlikely", "{reading}, which is unlikely: {remedies}", reading=reading, remedies=ways)


def _if_a_fault(written: float, options: ReadOptions) -> Message:
    if not options.offers("fault_value"):
        return Message("leave_fault_out", "if {value:g} means a fault, leave such values out", value=written)
    hint = options.hint("fault_value", f"{written:g}")
    return Message(
        "if_a_fault", "if it means a fault, list {value:g} among the fault values: {option}", value=written, option=hint
    )


def _settings(quantity: Quantity, unit: Unit, stated: Unit, options: ReadOptions) -> str:
    """Those that have to change."""
    changes = {f"{quantity}_unit": "F" if unit.fahrenheit else "C"} if unit.fahrenheit != stated.fahrenheit else {}
    changes |= {f"{quantity}_scale": f"{unit.scale:g}"} if unit.scale != stated.scale else {}
    return Joined((options.hint(name, value) for name, value in changes.items()), " and ")
