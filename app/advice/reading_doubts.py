"""Doubts about the readings themselves. Each one withholds the go-ahead."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.advice.reasons import Reason
from app.grain.places.geometry import Geometry
from app.grain.quality.constants import RESTART_C
from app.grain.quality.scans import CheckedScans, Verdict
from app.grain.quality.units import unit_doubts
from app.grain.readings import AirReadings


class ReadingDoubts(NamedTuple):
    lasting: Sequence[Reason] = ()  # until a scan or a setting puts them right
    of_this_air: Sequence[Reason] = ()  # the next air reading may end them


def reading_doubts(
    received_air: AirReadings,
    scans: CheckedScans,
    air: AirReadings,
    geometry: Geometry | None = None,
    *,
    southern: bool = False,
) -> ReadingDoubts:
    """`air` is `received_air` after quality control. The geometry knows the cables' names."""
    units = {doubt.quantity: doubt.value for doubt in unit_doubts(scans, received_air, southern=southern)}
    doubts = [Reason.of(f"{quantity}_unit_doubted", value=value) for quantity, value in units.items()]
    if "grain" not in units and _newest_scan_rejected(scans):
        doubts.append(Reason.of("scan_rejected"))
    if len(scans) and scans.restarted is not None and scans.restarted[-1].any():
        row, column = np.argwhere(scans.restarted[-1])[0].tolist()
        place = (geometry or Geometry.full(scans.grid)).place((row, column, 0))
        cable = {name: value for name, value in place.items() if name != "layer"}
        doubts.append(Reason.of("cable_restarted", **cable, temperature_c=RESTART_C))
    is_rejected = not units.keys() & {"air", "humidity"} and newest_air_rejected(received_air, air)
    return ReadingDoubts(doubts, [Reason.of("air_rejected")] if is_rejected else [])


def _newest_scan_rejected(scans: CheckedScans) -> bool:
    """Fault codes and blanks say nothing of the pile. Numbers that are not believed may be the truth about it."""
    counts = np.bincount(scans.verdicts[-1:].ravel(), minlength=len(Verdict))
    return bool(counts[[Verdict.OUT_OF_RANGE, Verdict.SPIKE, Verdict.UNCONFIRMED_RISE]].sum() > counts[Verdict.GOOD])


def newest_air_rejected(received: AirReadings, air: AirReadings) -> bool:
    """The weather may really have turned, so an earlier good reading does not stand in for it."""
    for given, believed in ((received.outside_c, air.outside_c), (received.outside_rh_pct, air.outside_rh_pct)):
        if np.isnan(believed[~np.isnan(given)][-1:]).any():
            return True
    return False
