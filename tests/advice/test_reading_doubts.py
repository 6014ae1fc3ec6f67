from dataclasses import replace

import numpy as np
import pytest

from app.advice.reading_doubts import reading_doubts
from app.grain.quality.scans import check_air, check_scans
from app.grain.readings import AirReadings, Scans


@pytest.mark.parametrize(("name", "value"), [("outside_c", -127), ("outside_c", -20), ("outside_rh_pct", 255)])
def test_an_earlier_reading_does_not_stand_in_for_a_rejected_one(name, value):
    times = np.datetime64("2025-11-01T00:00:00") + np.arange(3) * np.timedelta64(1, "h")
    air = AirReadings(times, *np.tile([[9.0], [50], [4], [60], [0]], 3))
    scans = check_scans(Scans(times, np.full((3, 2, 2, 3), 15.0)))
    assert reading_doubts(air, scans, check_air(air)) == ([], [])
    air = replace(air, **{name: np.append(getattr(air, name)[:2], value)})
    assert [doubt.code for doubt in reading_doubts(air, scans, check_air(air)).of_this_air] == ["air_rejected"]


@pytest.mark.parametrize(
    ("day", "grain_c", "air_c", "doubted"),
    [("2025-01-20", 33.5, 34.5, []), ("2025-07-20", 12.5, 48.2, ["air_unit_doubted"])],
)
def test_units_are_judged_by_the_southern_seasons_there(day, grain_c, air_c, doubted):
    times = np.datetime64(day, "s") + np.arange(3) * np.timedelta64(1, "h")
    air = AirReadings(times, *np.tile([[grain_c], [50], [air_c], [60], [0]], 3))
    scans = check_scans(Scans(times, np.full((3, 2, 2, 3), grain_c)))
    south, north = (reading_doubts(air, scans, check_air(air), southern=each).lasting for each in (True, False))
    assert [doubt.code for doubt in south] == doubted != [doubt.code for doubt in north]
