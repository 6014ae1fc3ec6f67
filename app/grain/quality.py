"""Quality control: which readings to believe, and why not the others."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from app.grain.arrays import Floats, Integers
from app.grain.readings import AirReadings, Grid, Scans, Series


class Verdict(IntEnum):
    GOOD = 0
    MISSING = 1
    FAULT_CODE = 2
    OUT_OF_RANGE = 3
    ZERO_SCAN = 4


@dataclass(frozen=True)
class CheckedScans(Series):
    temperatures_c: Floats  # (scan, row, column, layer); NaN unless the verdict is GOOD
    verdicts: Integers  # same shape

    @property
    def grid(self) -> Grid:
        return Grid(*self.temperatures_c.shape[1:])


def check_scans(scans: Scans) -> CheckedScans:
    values_c = scans.temperatures_c
    verdicts = np.zeros(values_c.shape, np.uint8)
    verdicts[(values_c < -40) | (values_c > 60)] = Verdict.OUT_OF_RANGE
    verdicts[(values_c == 0).mean((1, 2, 3)) >= 0.5] = Verdict.ZERO_SCAN
    if scans.marked_faulty is not None:
        verdicts[scans.marked_faulty] = Verdict.FAULT_CODE
    verdicts[np.isnan(values_c)] = Verdict.MISSING
    return CheckedScans(scans.times, np.where(verdicts == Verdict.GOOD, values_c, np.float32("nan")), verdicts)


def check_air(air: AirReadings) -> AirReadings:
    """The same readings, with NaN for values that cannot be true."""

    def within(values: Floats, low: float, high: float) -> Floats:
        return np.where((values >= low) & (values <= high), values, np.nan)

    return replace(
        air,
        inside_c=within(air.inside_c, -55, 65),
        inside_rh_pct=within(air.inside_rh_pct, 1, 100),
        outside_c=within(air.outside_c, -55, 55),
        outside_rh_pct=within(air.outside_rh_pct, 1, 100),
        precipitation_mm=within(air.precipitation_mm, 0, 500),
    )
