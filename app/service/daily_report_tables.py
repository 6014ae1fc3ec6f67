"""The daily report's tables of readings and of the forecast. Rejected values are marked, never filled in."""

from dataclasses import dataclass, field
from datetime import datetime, time, timedelta, tzinfo
from typing import Literal, NamedTuple, SupportsFloat

import numpy as np

from app.advice.situation import Situation
from app.grain.arrays import Floats
from app.grain.buried import buried_sensors
from app.grain.clock import to_datetime
from app.grain.coverage import fitted
from app.grain.daily import usable
from app.grain.field_forecast import HORIZON_DAYS
from app.language import translate

CABLES_ACROSS = 15  # what fits the width of A4
AIR_EVERY_H = 3
LEADS = (3, 7, 14, HORIZON_DAYS)


class Cell(NamedTuple):
    value: str | float
    look: Literal["plain", "head", "hottest", "in_air"] = "plain"


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str] = field(default_factory=list)
    groups: list[list[list[Cell]]] = field(default_factory=list)  # of lines that stay on one page
    note: str = ""


def clock(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"


def grain_tables(situation: Situation) -> tuple[list[Table], Table]:
    """The last usable scan with cables across and layers down, in parts that fit a page, and each layer's extremes."""
    scans, title, by_layer = situation.scans, translate("Grain temperatures, °C"), translate("By layer, °C")
    if situation.history is None:
        return [Table(title, note=translate("There is no usable scan of the grain."))], Table(by_layer, note="–")
    last = np.flatnonzero(usable(scans))[-1]
    scan_c, scanned = scans.temperatures_c[last], to_datetime(scans.times[last])
    buried, present = buried_sensors(situation.history), fitted(scans)
    in_grain_c = scan_c[buried & np.isfinite(scan_c)]
    hottest_c = in_grain_c.max(initial=-np.inf)

    def cell(*sensor: int) -> Cell:
        if np.isnan(scan_c[sensor]):
            return Cell("×" if present[sensor] else "")
        look: Literal["plain", "hottest"] = "hottest" if scan_c[sensor] == hottest_c else "plain"
        return Cell(_tenths(scan_c[sensor]), look if buried[sensor] else "in_air")

    same_day = scanned.astimezone(situation.zone).date() == situation.now.astimezone(situation.zone).date()
    when = translate("scan of {time}") if same_day else translate("no scan on this day; the last is of {time}")
    title += " · " + when.format(time=clock(scanned, situation.zone))
    key = translate("Layer 1 is the top. Boxed: the hottest in the grain. Italic: in the air. ×: no valid reading.")
    rows, columns, layers = (range(count) for count in scans.grid)
    parts = [
        Table(
            title,
            [translate("Row"), translate("Layer"), *(translate("Col. {column}").format(column=y + 1) for y in part)],
            [
                [
                    [Cell("" if z else str(x + 1), "head"), Cell(str(z + 1), "head"), *(cell(x, y, z) for y in part)]
                    for z in layers
                ]
                for x in rows
            ],
            key,
        )
        for part in (columns[start : start + CABLES_ACROSS] for start in columns[::CABLES_ACROSS])
    ]
    lines = [[Cell(str(z + 1), "head"), *_extremes(scan_c[..., z])] for z in layers]
    lines.append([Cell(translate("In the grain"), "head"), *_extremes(in_grain_c)])
    header = [translate("Layer"), translate("Lowest"), translate("Mean"), translate("Hottest")]
    return parts, Table(by_layer, header, [lines])


def air_table(situation: Situation) -> Table:
    """The day's last reading of every three hours."""
    zone, title = situation.zone, translate("Air readings")
    air = situation.air.between(datetime.combine(situation.now.astimezone(zone), time(), zone), situation.now)
    values = np.column_stack([air.inside_c, air.inside_rh_pct, air.outside_c, air.outside_rh_pct])
    lines = {}
    for index in np.flatnonzero(np.isfinite(values).any(1)):
        local = to_datetime(air.times[index]).astimezone(zone)
        cells = (Cell("–" if np.isnan(value) else _tenths(value)) for value in values[index])
        lines[local.hour // AIR_EVERY_H] = [Cell(f"{local:%H:%M}", "head"), *cells]
    if not lines:
        return Table(title, note=translate("There is no air reading on this day."))
    inside = [translate("Inside °C"), translate("Inside %")]
    outside = [translate("Outside °C"), translate("Outside %")]
    return Table(title, [translate("Time"), *inside, *outside], [list(lines.values())])


def forecast_table(situation: Situation) -> Table:
    forecast, title = situation.forecast, translate("Forecast of the grain, °C")
    day = situation.now.astimezone(situation.zone).date()
    if forecast is None or situation.history is None or (day - forecast.origin).days >= HORIZON_DAYS:
        return Table(title, note=translate("There is no recent forecast."))
    grain_c = forecast.sensors_c[:, buried_sensors(situation.history)]
    lines = [
        [Cell(f"{forecast.origin + timedelta(lead):%m-%d}", "head"), *_extremes(grain_c[lead - 1])] for lead in LEADS
    ]
    header = [translate("Day"), translate("Lowest"), translate("Mean"), translate("Hottest")]
    note = translate("If nobody acts; from the readings of {day}.").format(day=forecast.origin)
    return Table(title, header, [lines], note)


def _extremes(values_c: Floats) -> list[Cell]:
    known_c = values_c[np.isfinite(values_c)]
    return [Cell(_tenths(of(known_c)) if known_c.size else "–") for of in (np.min, np.mean, np.max)]


def _tenths(value: SupportsFloat) -> float:
    return round(float(value), 1) + 0.0
